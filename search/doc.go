// Package search finds the cheapest plan in a memo. It names no particular operator or rule.
//
// [Run] normalizes the query and costs that first plan. It tries every exploration rule on the plan, lets
// a [Strategy] spend the budget on further exploration, and costs the memo that has grown.
//
// # Goals and winners
//
// Costing goes from the root down. A goal is a group, the physical properties that its parent requires,
// and a situation, such as the runtime filters that reach it. Each goal has one [Winner], which holds
// either its cheapest plan or, until that is known, a lower bound on the cost of any plan.
//
// A goal is solved under a limit, an upper bound: the caller has no use for a plan that costs that
// much or more. Each of the group's physical members is tried in turn, with these bounds:
//
//   - The limit falls to the cost of the best member so far.
//   - A member is skipped if its own cost and its inputs' lower bounds reach the limit.
//   - An input's limit is what is left after the member's own cost, the inputs already solved, and the
//     lower bounds of those still to come.
//
// If some member fits, the best is the goal's cheapest plan under any limit, since all the others were
// shown to cost more. If none does, the goal has learnt a lower bound: the limit, or the least that any
// member was found to cost if that is more.
//
// # An example
//
// The numbers are the members' own costs, and no property is required.
//
//	G0: Scan a 10    G1: Scan b 20    G2: Scan c 30
//	G3: HashJoin(G0, G1) 15
//	G4: HashJoin(G1, G2) 400
//	G5: HashJoin(G3, G2) 25   HashJoin(G0, G4) 35   HashJoin(G4, G0) 30   Loops(G3, G2) 900
//
// Solving G5 with no limit goes:
//
//	member of G5      limit  what happens                                   learnt
//	HashJoin(G3, G2)  none   solves G3 for 45 and G2 for 30: 100 in all     plans for G0 to G3
//	HashJoin(G0, G4)  100    G0 is known, so G4 gets 100 - 35 - 10 = 55.    G4 costs 400 or more
//	                         Its join alone costs 400, and it fails
//	HashJoin(G4, G0)  100    30 + 400 + 10 reaches the limit: G4 is not
//	                         searched again
//	Loops(G3, G2)     100    its own cost reaches the limit
//
// G5's winner is the first member, at 100. Bounds only save work: Config.NoPruning finds the same cost.
//
// # Cycles and rounds
//
// After a merge, a group can be its own input. A goal that is met again beneath itself fails there, as a
// plan that went round the cycle could not be the cheapest. The goals in between then cache
// neither a plan nor a bound.
//
// Exploration adds members, which outdates the winners of their groups and of all that lie above. Those are
// forgotten, and the memo is costed again with the last plan's cost as the limit at the root.
package search

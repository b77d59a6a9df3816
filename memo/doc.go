// Package memo holds all the plans for one query, as groups of equivalent expressions.
//
// A rule's author needs [Context], [Group], [Expr] and [Property]. [Memo], [Config] and [Library] are
// for packages search and optimizer, which decide what to apply when. No rule can reach them.
//
// # Groups and expressions
//
// An expression is an operator whose inputs are groups, and a group is a set of expressions that give
// the same rows. Each logical expression is interned: a hash table finds it by its operator and the
// ids of its inputs, so it exists once. The query (a JOIN b) JOIN c starts as:
//
//	G0: Scan a    G1: Scan b    G2: Scan c
//	G3: Join(G0, G1)
//	G4: Join(G3, G2)
//
// A group's first member is its normal form, from which its properties and its estimate are derived.
// Exploration rules add others. Commuting G3 and associating G4 gives:
//
//	G3: Join(G0, G1)  Join(G1, G0)
//	G4: Join(G3, G2)  Join(G0, G5)
//	G5: Join(G1, G2)
//
// Should a rule now build Join(G2, G1), the hash table does not know it. But its identity, the set of
// its tables and predicates, is G5's, so it becomes a member of G5 and no new group is made.
//
// # Merging
//
// Sometimes two groups turn out to be equal when both have members and parents. Take a query that
// counts the rows of G0, and also counts them under a limit:
//
//	G0: Scan a
//	G1: Count(G0)
//	G2: Limit(G0)
//	G3: Count(G2)
//	G4: Union(G1, G3)
//
// A rule finds that the limit does nothing, and yields G0 for G2. Memo.merge keeps the older group,
// moves the other's members into it, and leaves a forwarding pointer, as union-find does:
//
//	G0: Scan a  Limit(G0)    G2 -> G0
//	G3: Count(G2)            stale: hashed under the id 2
//
// The rule may still be looping over members, so G2's parents are only noted as stale. Once it has
// returned, Memo.repair hashes each again. Count(G2) is now Count(G0), which the table already has,
// in G1. Equal expressions prove their groups equal, so G3 merges into G1 and the duplicate is dropped.
// That makes G3's parents stale in turn, and repair goes on until none is:
//
//	G0: Scan a  Limit(G0)    G2 -> G0
//	G1: Count(G0)            G3 -> G1
//	G4: Union(G1, G1)
//
// G0 now has itself as an input, so the memo can have cycles. Normal forms cannot: a normal form's
// inputs are older than its group, and a merge keeps the older group's.
//
// # The clock
//
// A rule with a nested pattern must run again when a group below gains a member, but only on the new
// combinations. So the memo has a clock, which ticks whenever a member joins a group. Each expression
// records when it joined and when rules last ran on it, and each group when its newest member joined.
// Rules run again on an expression if a group within their pattern's depth has changed since, and skip
// a combination whose nested members all joined before then.
package memo

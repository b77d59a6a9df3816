// Package cardinality estimates how many rows a relation has.
//
// The default estimator judges filters on each table's sample, and falls back on common values and
// histograms when few sampled rows pass. A join's estimate is its tables' rows times one factor for each
// predicate. Those factors look at the tables alone, so the order of the joins does not matter.
//
// # An example
//
//	SELECT * FROM orders JOIN customer ON o_custkey = c_custkey WHERE c_segment = 'retail'
//
// Each group gets a relation: its rows, and what is known of each column.
//
//  1. The scans have their tables' 1,000,000 and 10,000 rows.
//
//  2. The filter runs on the sample of customer. A fifth of it passes, so that relation has 2,000 rows,
//     and remembers which sampled rows they are.
//
//  3. The two key columns have a domain in common, which the statistics cut into cells. For each cell
//     they count its keys, and the rows of each table that fall in it. The passing sampled rows say how
//     the filtered customers spread over the cells. Within a cell, keys are taken to be even.
//
// That gives the share of all pairs that match:
//
//	cell  keys   share of orders  share of customers  share of pairs
//	1       100  0.5              0.05                0.5 * 0.05 / 100   = 0.000250
//	2     9,900  0.5              0.95                0.5 * 0.95 / 9,900 = 0.000048
//
// So the join has 1,000,000 * 2,000 * 0.000298 = 596,000 rows.
// Retail customers are common among the hundred who place half of the orders. Assuming independence,
// as Textbook does, would give a fifth of the orders: 200,000.
package cardinality

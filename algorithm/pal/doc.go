// Package pal finds the Pareto set of a table of designs from few measurements.
//
// A [Search] is an [algorithm.Optimizer] whose one variable is the row, counted
// from 0. All objectives are minimised. [Replay] runs a search on a complete
// table and scores its answer.
//
// The [Default] rule returns measured rows. It stops when, by a calibrated
// Kriging model of each objective, the chance that any other row is more than ε
// better than all of them is below δ. Its decisions depend only on the seed and
// on what has been measured, not on the order.
//
// The published rules are those of Zuluaga, Krause, Sergent and Püschel,
// "Active learning for multi-objective optimization" (ICML 2013), and of Zuluaga,
// Krause and Püschel, "ε-PAL" (JMLR 17, 2016). They keep a rectangle of plausible
// values for each row, classify the rectangles, and measure the widest.
package pal

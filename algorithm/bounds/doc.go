// Package bounds gives the theory of SAPEO and PAL as functions: how often
// uncertain predictions are ranked wrongly, how a (1+1)-EA progresses on the
// sphere under a surrogate of bounded error, and when PAL stops and with what
// error. The optimisers of this module call these same functions, and
// "sapeo verify" checks each against an experiment. Labels such as T1, N2 and
// P6 refer to docs/theory.md.
//
// The sources are Volz's 2017 report on SAPEO, and the appendix of Zuluaga,
// Krause, Sergent and Püschel, "Active Learning for Multi-Objective
// Optimization" (ICML 2013). Where a printed formula is wrong, this package has
// the corrected one.
//
// Like package math, a function that returns only numbers returns NaN for an
// argument outside its domain or past a documented limit. The others return an
// error. All are safe for concurrent use.
package bounds

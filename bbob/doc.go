// Package bbob is COCO's black-box optimisation benchmark in pure Go: the 24
// noiseless functions, the bi-objective, boxed, noisy, large-scale, mixed-integer
// and constrained suites, and their targets. Its values agree with COCO 2.8.1,
// instance by instance.
//
// [NewFunction] gives one function. [New] gives a problem of any [Suite], and a
// [Scorer] records when a run on it reaches each target. Everything is
// minimised, and COCO's real variables are searched in [-5, 5]. [Register]
// makes a suite of your own problems.
//
// The functions are due to Hansen, Finck, Ros and Auger (2009), and the
// bi-objective suites to Brockhoff, Tušar, Auger and Hansen (2016). The
// further suites and the reference hypervolumes are those that the NumBBO team
// ships with COCO under the 3-clause BSD licence.
package bbob

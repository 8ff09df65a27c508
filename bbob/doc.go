// Package bbob is COCO's black-box optimisation benchmark in pure Go: the 24
// noiseless functions, the suites bbob-biobj and bbob-biobj-ext, and their
// targets. Its values agree with COCO 2.8.1, instance by instance.
//
// [NewFunction] gives one function. [New] gives a problem of any suite, and a
// [Scorer] records when a run on it reaches each target. Everything is
// minimised, and the search box is [-5, 5]^D.
//
// The functions are due to Hansen, Finck, Ros and Auger (2009), and the
// bi-objective suites to Brockhoff, Tušar, Auger and Hansen (2016). The
// reference hypervolumes are those that the NumBBO team ships with COCO under
// the 3-clause BSD licence.
package bbob

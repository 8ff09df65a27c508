// Package sapeo implements surrogate-assisted partial order-based evolutionary
// optimisation (Volz, Rudolph and Naujoks, 2017): an evolutionary algorithm
// ranks its individuals by a local model, and pays for a true evaluation only
// when the ranking is too uncertain.
//
// [Minimize] and [Optimize] run the default. [New] assembles any other variant
// from a host, a model, a selection by dominance relations, a threshold
// schedule and proposers; a host alone gives the plain algorithm.
//
// # The loop
//
// [Optimizer.Ask] advances the current generation until one of its members must
// be measured. A generation has these stages:
//
//  1. The host varies its parents. Parents and offspring make up the pool.
//  2. The model is fitted around the pool. Without one, all members are measured.
//  3. Each [Proposer] may add members, have them measured, or steer the host.
//  4. Members whose intervals are wider than the threshold ε are measured.
//  5. The selection asks for evaluations until it can rank the pool, and the
//     host adapts to that ranking. The results calibrate its relations.
//
// Hosts, models and proposers work in the unit cube. Only requests, trials and
// a [Trace] hold points in the user's units.
// Package proposer holds the built-in proposers.
package sapeo

// A guide to the files:
//
//	config.go      the parts of an optimiser, and their checks
//	default.go     our assemblies for one and for several objectives
//	squares.go     the default for a sum of squares, as one call
//	optimizer.go   Ask and Tell
//	generation.go  the stages of a generation
//	ledger.go      the members of a pool, and their trials in the log
//	predictor.go   the posterior, kept in step with the log
//	proposer.go    the loop's side of a proposer's turn
//	evidence.go    the results by which the relations are calibrated
//	trace.go       the record of a generation

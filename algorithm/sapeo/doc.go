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
//     host adapts to that ranking.
//
// Hosts, models and proposers work in the unit cube. Only requests, trials and
// a [Trace] hold points in the user's units.
//
// # The proposers
//
//	Preselection     the best of extra offspring, as in the published baselines
//	Additive         a search along each axis, if the objective is a sum of terms
//	Newton           the model's optimum within a trust region
//	Curvature        no point, but the shape of the model's Hessian for the host
//	Refinement       the optimum under modelled constraints, near the best point
//	Exploration      the largest expected improvement away from the best point
//	HypervolumeGain  the largest expected gain in hypervolume
package sapeo

// A guide to the files.
//
// Assemblies:
//
//	config.go      the parts of an optimiser, and their checks
//	default*.go    our default for each kind of task
//	variants.go    the published variants
//
// The loop:
//
//	optimizer.go   Ask and Tell
//	generation.go  the stages of a generation
//	ledger*.go     what is measured, pending or failed, in both kinds of units
//	predictor.go   the posterior, kept in step with the ledger
//	proposer.go    the Proposer contract, and the loop's side of it
//	view.go        what a proposer may see and do
//	trace.go       the record of a generation
//
// The proposers, of which the loop knows none:
//
//	proposer_*.go  one each
//	landscape*.go  the search and the pacing that Refinement and Exploration share
//	discrete.go    moves of integer and categorical variables
//	internal/      the numerical methods that need nothing of the loop

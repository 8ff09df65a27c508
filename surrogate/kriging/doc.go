// Package kriging predicts a function, with its uncertainty, from measured points.
//
// A [Process] is universal Kriging, or Gaussian-process regression with a
// polynomial trend. It takes each output to be
//
//	y(x) = f(x)ᵀβ + σ·Z(x) + noise
//
// where f holds the terms of the [Trend], Z has unit variance and the
// correlation ρ of the [Kernel], and the noise has variance ν·σ². With the
// measured points' correlations K = [ρ(xᵢ,xⱼ)] + νI, their trend terms F,
// G = FᵀK⁻¹F and r(x) = [ρ(x,xᵢ)]:
//
//	β       = G⁻¹FᵀK⁻¹y
//	mean(x) = f(x)ᵀβ + r(x)ᵀK⁻¹(y − Fβ)
//	cov(x,x′) = σ²·[ρ(x,x′) − r(x)ᵀK⁻¹r(x′) + h(x)ᵀG⁻¹h(x′)],  h = f − FᵀK⁻¹r
//
// [Local] puts a Process to work on the measurements near a search. [Adaptive]
// and [Anisotropic] are presets of it. [Ordinary] is the published model, fitted
// anew around each point.
//
// Points are slices of coordinates, and each output is a slice with one value
// per point. The caller owns every destination. A destination of the wrong
// length, or a prediction before a successful fit, is a programming error and
// panics; bad data and bad hyperparameters are errors.
package kriging

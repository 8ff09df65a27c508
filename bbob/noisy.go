package bbob

import (
	"math"
	"math/rand/v2"
	"sync"
)

// The strengths β of noise.
const moderate, severe = 0.01, 1.0

// noiseModel disturbs delta, a value's distance from the optimal one.
type noiseModel func(draws *noise, delta, beta float64, dimension int) float64

// noisies returns the functions of bbob-noisy: ten functions under three kinds of noise each.
func noisies() (list []family) {
	add := func(group, strength string, beta float64, functions ...int) {
		for _, function := range functions {
			for _, kind := range []struct {
				name  string
				model noiseModel
			}{{"Gaussian", (*noise).gaussian}, {"uniform", (*noise).uniform}, {"Cauchy", (*noise).cauchy}} {
				list = append(list, family{
					name: definitions[function-1].name + ", " + strength + kind.name, group: group, objectives: 1, parts: []int{function},
					build: func(id ID) (*Problem, error) { return noisy(id, function, kind.model, beta), nil },
				})
			}
		}
	}
	add("1-moderate-noise", "mild ", moderate, 1, 8)
	add("2-severe-noise", "", severe, 1, 8, 7, 10, 14)
	add("3-severe-noise-multi-modal", "", severe, 17, 19, 21)
	return list
}

func noisy(id ID, function int, model noiseModel, beta float64) *Problem {
	// The offset keeps measured values above the final target.
	const offset, penaltyWeight, firstCounter = 1.01e-8, 100, 30
	f := variant{noisy: true}.function(function, id.Instance, id.Dimension)
	p := inBox(id, f)
	p.noise = &noise{uniforms: firstCounter, normals: firstCounter}
	p.disturb = func(draws *noise, x []float64, value float64) float64 {
		draws.mutex.Lock()
		defer draws.mutex.Unlock()
		return f.optimalValue + model(draws, value-f.optimalValue, beta, len(x)) + offset + penaltyWeight*penalty(x)
	}
	return p
}

// noise is COCO's source of noise: each draw is the first of the stream that a counter seeds.
type noise struct {
	mutex             sync.Mutex
	uniforms, normals int64
}

const lastCounter = 1_000_000_000

func seededNoise(seed uint64) *noise {
	random := rand.New(rand.NewPCG(seed, lastCounter))
	return &noise{uniforms: random.Int64N(lastCounter), normals: random.Int64N(lastCounter)}
}

func (n *noise) nextUniform() float64 {
	n.uniforms = n.uniforms%lastCounter + 1
	return uniform(n.uniforms)
}

func (n *noise) nextNormal() float64 {
	n.normals = n.normals%lastCounter + 1
	return gaussians(n.normals, 1)[0]
}

func (n *noise) gaussian(delta, beta float64, _ int) float64 {
	return delta * math.Exp(beta*n.nextNormal())
}

func (n *noise) uniform(delta, beta float64, dimension int) float64 {
	alpha := beta * (0.49 + 1/float64(dimension))
	shrink := math.Pow(n.nextUniform(), beta)
	return delta * shrink * max(1, math.Pow(1e9/(delta+1e-99), alpha*n.nextUniform()))
}

func (n *noise) cauchy(delta, beta float64, _ int) float64 {
	frequency := 0.2
	if beta == moderate {
		frequency = 0.05
	}
	seldom, outlier := n.nextUniform(), n.nextNormal()/math.Abs(n.nextNormal()+1e-199)
	if seldom >= frequency {
		outlier = 0
	}
	return delta + beta*max(0, 1000+outlier)
}

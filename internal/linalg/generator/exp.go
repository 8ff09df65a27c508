package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	underflow = -708.0 // below it the exponential is flushed to zero
	degree    = 13
	// Adding rounder leaves the nearest integer, plus the exponent bias, in the low bits.
	rounder = 0x1.8p52 + 1023
	// ln 2 as a float64, and what that leaves out.
	ln2High = 0x1.62e42fefa39efp-1
	ln2Low  = math.Ln2 - ln2High

	notLessThan = 5 // the VCMPPD predicate that is also true of NaN
)

var constants = map[float64]Mem{}

// constant returns memory that holds v in every lane.
func constant(v float64) Mem {
	if _, ok := constants[v]; !ok {
		constants[v] = GLOBL(fmt.Sprint("constant", len(constants)), RODATA|NOPTR)
		for i := range avx512.lanes {
			DATA(8*i, U64(math.Float64bits(v)))
		}
	}
	return constants[v]
}

func load(from Mem) reg.VecVirtual {
	v := isa.register()
	VMOVUPD(from, v)
	return v
}

// flusher returns a function that zeroes the lanes in which x is now below underflow.
func flusher(x reg.VecVirtual) func(v reg.VecVirtual) {
	if isa.lanes == avx512.lanes {
		keep := K()
		VCMPPD(U8(notLessThan), constant(underflow), x, keep)
		return func(v reg.VecVirtual) { VMOVAPD_Z(v, keep, v) }
	}
	keep := isa.register()
	VCMPPD(U8(notLessThan), constant(underflow), x, keep)
	return func(v reg.VecVirtual) { VANDPD(keep, v, v) }
}

// timesExp returns factor·exp(x) for x ≤ 0, as 2ᵏ·exp(r) with x = k·ln 2 + r.
func timesExp(factor, x reg.VecVirtual) reg.VecVirtual {
	k, power := isa.register(), load(constant(rounder))
	flush := flusher(x)
	VFMADD231PD(constant(math.Log2E), x, power)
	VSUBPD(constant(rounder), power, k)
	VPSLLQ(U8(52), power, power)
	VFNMADD231PD(constant(ln2High), k, x)
	VFNMADD231PD(constant(ln2Low), k, x)
	if factor != nil {
		VMULPD(factor, power, power)
	}

	// The Taylor series, with its even and odd terms as two chains that run side by side.
	taylor := func(n int) Mem { return constant(1 / math.Gamma(float64(n+1))) }
	square, odd, even := isa.register(), load(taylor(degree)), load(taylor(degree-1))
	VMULPD(x, x, square)
	for n := degree - 2; n > 1; n -= 2 {
		VFMADD213PD(taylor(n), square, odd)
		VFMADD213PD(taylor(n-1), square, even)
	}
	VFMADD213PD(even, x, odd)
	VFMADD213PD(x, square, odd)
	VFMADD213PD(power, power, odd)
	flush(odd)
	return odd
}

// transform replaces each vector of x by f of its product with scale.
func transform(f func(x reg.VecVirtual) reg.VecVirtual) {
	x, scale := argument("x"), broadcast("scale")
	repeat("vector", argument("vectors"), func() {
		scaled := isa.register()
		VMULPD(Mem{Base: x}, scale, scaled)
		VMOVUPD(f(scaled), Mem{Base: x})
		ADDQ(U8(isa.bytes()), x)
	})
	finish()
}

// exp replaces x by exp(scale·x).
func exp() {
	declare("exp", "func(x *float64, scale float64, vectors int)")
	transform(func(x reg.VecVirtual) reg.VecVirtual { return timesExp(nil, x) })
}

// decay replaces x by (c0 + c1·r + c2·r²)·exp(−r), with r = √(scale·x).
func decay() {
	declare("decay", "func(x *float64, scale, c0, c1, c2 float64, vectors int)")
	c0, c1, c2, zero := broadcast("c0"), broadcast("c1"), broadcast("c2"), zeros(1)[0]
	transform(func(square reg.VecVirtual) reg.VecVirtual {
		r := isa.register()
		VSQRTPD(square, r)
		VFMADD213PD(c0, c2, square)
		VFMADD231PD(c1, r, square)
		VSUBPD(r, zero, r)
		return timesExp(square, r)
	})
}

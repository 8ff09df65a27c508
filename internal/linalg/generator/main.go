// Command generator writes the assembly kernels of package linalg. It is a module
// of its own so that users of sapeo do not depend on the generator.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileRows = 4
	tileVecs = 2 // registers across a tile
)

// instructionSet is a width of register. Each lane goes through the same
// operations at every width, so the results agree bit for bit.
type instructionSet struct {
	name     string
	lanes    int // float64 values in a register
	register func() reg.VecVirtual
}

func (s instructionSet) bytes() int { return 8 * s.lanes }

var (
	avx2   = instructionSet{"AVX2", 4, YMM}
	avx512 = instructionSet{"AVX512", 8, ZMM}
	// isa is the one being written.
	isa instructionSet
)

func main() {
	ConstraintExpr("!noasm")
	for _, isa = range []instructionSet{avx2, avx512} {
		product()
		substitute()
		distances()
		exp()
		decay()
	}
	Generate()
}

func declare(name, signature string) {
	TEXT(name+isa.name, NOSPLIT, signature)
	Pragma("noescape")
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

// stride loads a count of float64 values as a count of bytes.
func stride(name string) reg.Register {
	r := argument(name)
	SHLQ(U8(3), r)
	return r
}

func broadcast(name string) reg.VecVirtual {
	v := isa.register()
	Load(Param(name), v.AsX())
	VBROADCASTSD(v.AsX(), v)
	return v
}

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func zeros(n int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, n)
	for i := range v {
		v[i] = isa.register()
		VXORPD(v[i], v[i], v[i])
	}
	return v
}

// repeat runs body count times, at least once, and uses count up.
func repeat(label string, count reg.Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JG(LabelRef(label))
}

// fourRows addresses four rows that lie step bytes apart, and follows base as it moves.
func fourRows(base, step reg.Register) [tileRows]Mem {
	triple := GP64()
	LEAQ(Mem{Base: step, Index: step, Scale: 2}, triple)
	return [tileRows]Mem{
		{Base: base},
		{Base: base, Index: step, Scale: 1},
		{Base: base, Index: step, Scale: 2},
		{Base: base, Index: triple, Scale: 1},
	}
}

func finish() {
	VZEROUPPER()
	RET()
}

// product adds alpha·A·B to four rows of C, one tile of registers at a time.
func product() {
	declare("product", "func(c *float64, cStride int, alpha float64, a *float64, aRow, aCol int, b *float64, bStride, depth, tiles int)")
	c, b, aCol, bStride := argument("c"), argument("b"), stride("aCol"), stride("bStride")
	a, alpha := GP64(), broadcast("alpha")
	cRows, aRows := fourRows(c, stride("cStride")), fourRows(a, stride("aRow"))
	repeat("tile", argument("tiles"), func() {
		sums := zeros(tileRows * tileVecs)
		Load(Param("a"), a)
		bRow := clone(b)
		repeat("depth", argument("depth"), func() {
			left, right := isa.register(), isa.register()
			VMOVUPD(Mem{Base: bRow}, left)
			VMOVUPD(Mem{Base: bRow, Disp: isa.bytes()}, right)
			for i, row := range aRows {
				factor := isa.register()
				VBROADCASTSD(row, factor)
				VFMADD231PD(factor, left, sums[i*tileVecs])
				VFMADD231PD(factor, right, sums[i*tileVecs+1])
			}
			ADDQ(aCol, a)
			ADDQ(bStride, bRow)
		})
		for i, sum := range sums {
			cell := cRows[i/tileVecs].Offset(i % tileVecs * isa.bytes())
			VFMADD213PD(cell, alpha, sum)
			VMOVUPD(sum, cell)
		}
		ADDQ(U32(tileVecs*isa.bytes()), c)
		ADDQ(U32(tileVecs*isa.bytes()), b)
	})
	finish()
}

// substitute solves four rows against a 4×4 triangle whose diagonal holds reciprocals.
func substitute() {
	declare("substitute", "func(c *float64, cStride int, t *[4][4]float64, vectors int)")
	c, t := argument("c"), argument("t")
	rows := fourRows(c, stride("cStride"))
	var triangle [tileRows][tileRows]reg.VecVirtual
	for i := range tileRows {
		for j := range i + 1 {
			triangle[i][j] = isa.register()
			VBROADCASTSD(Mem{Base: t, Disp: 8 * (i*tileRows + j)}, triangle[i][j])
		}
	}
	repeat("vector", argument("vectors"), func() {
		var x [tileRows]reg.VecVirtual
		for i, row := range rows {
			x[i] = isa.register()
			VMOVUPD(row, x[i])
			for j := range i {
				VFNMADD231PD(triangle[i][j], x[j], x[i])
			}
			VMULPD(triangle[i][i], x[i], x[i])
			VMOVUPD(x[i], row)
		}
		ADDQ(U8(isa.bytes()), c)
	})
	finish()
}

// distances writes the squared distances from x to the columns of points, a tile at a time.
func distances() {
	declare("distances", "func(dst, x, points *float64, pointStride, dimension, tiles int)")
	dst, points, step := argument("dst"), argument("points"), stride("pointStride")
	repeat("tile", argument("tiles"), func() {
		sums := zeros(tileVecs)
		x, row := argument("x"), clone(points)
		repeat("coordinate", argument("dimension"), func() {
			coordinate := isa.register()
			VBROADCASTSD(Mem{Base: x}, coordinate)
			for i, sum := range sums {
				gap := isa.register()
				VSUBPD(Mem{Base: row, Disp: i * isa.bytes()}, coordinate, gap)
				VFMADD231PD(gap, gap, sum)
			}
			ADDQ(U8(8), x)
			ADDQ(step, row)
		})
		for i, sum := range sums {
			VMOVUPD(sum, Mem{Base: dst, Disp: i * isa.bytes()})
		}
		ADDQ(U32(tileVecs*isa.bytes()), dst)
		ADDQ(U32(tileVecs*isa.bytes()), points)
	})
	finish()
}

//go:build !amd64 || noasm

package linalg

var useAVX2, useAVX512 bool

// Without assembly these are never called.

func productAVX2(*float64, int, float64, *float64, int, int, *float64, int, int, int) {}
func substituteAVX2(*float64, int, *triangle, int)                                    {}
func distancesAVX2(_, _, _ *float64, _, _, _ int)                                     {}
func expAVX2(*float64, float64, int)                                                  {}
func decayAVX2(_ *float64, _, _, _, _ float64, _ int)                                 {}

func productAVX512(*float64, int, float64, *float64, int, int, *float64, int, int, int) {}
func substituteAVX512(*float64, int, *triangle, int)                                    {}
func distancesAVX512(_, _, _ *float64, _, _, _ int)                                     {}
func expAVX512(*float64, float64, int)                                                  {}
func decayAVX512(_ *float64, _, _, _, _ float64, _ int)                                 {}

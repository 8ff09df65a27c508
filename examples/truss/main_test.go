package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// By the method of sections, the top chord at midspan carries wL²/8h.
func TestChordStressAgreesWithStatics(t *testing.T) {
	materials["weightless"] = material{young: 200e9, strength: 300e6}
	d := design{Bays: 8, Height: 2, Chord: 100, Web: 100, Wall: 5, Material: "weightless"}
	r, err := d.analyse()
	require.NoError(t, err)
	force := deckLoad * span * span / (8 * d.Height)
	assert.InEpsilon(t, 300e6*d.tubes()[0].area/force, r.Yield, 1e-9)
}

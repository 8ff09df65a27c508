package archive

import "math/bits"

// orderedSet is a subset of 0..size−1 whose operations take O(log size) time.
// Layer 0 has a bit per number, and each further layer a bit per non-zero word
// of the layer before.
type orderedSet struct {
	size   int
	layers [][]uint64
}

func newOrderedSet(size int) orderedSet {
	s := orderedSet{size: size}
	for words := size/64 + 1; ; words = words/64 + 1 {
		s.layers = append(s.layers, make([]uint64, words))
		if words == 1 {
			return s
		}
	}
}

func (s orderedSet) insert(i int) {
	for _, layer := range s.layers {
		layer[i/64] |= 1 << (i % 64)
		i /= 64
	}
}

func (s orderedSet) remove(i int) {
	for _, layer := range s.layers {
		layer[i/64] &^= 1 << (i % 64)
		if layer[i/64] != 0 {
			return
		}
		i /= 64
	}
}

// previous returns the largest member below i, or −1.
func (s orderedSet) previous(i int) int {
	for depth, layer := range s.layers {
		if word := layer[i/64] & (1<<(i%64) - 1); word != 0 {
			return s.descend(depth, i/64, word, func(w uint64) int { return bits.Len64(w) - 1 })
		}
		i /= 64
	}
	return -1
}

// next returns the smallest member above i, or size.
func (s orderedSet) next(i int) int {
	for depth, layer := range s.layers {
		if word := layer[i/64] &^ (2<<(i%64) - 1); word != 0 {
			return s.descend(depth, i/64, word, bits.TrailingZeros64)
		}
		i /= 64
	}
	return s.size
}

// descend follows the bit that pick chooses from a word down to layer 0.
func (s orderedSet) descend(depth, index int, word uint64, pick func(uint64) int) int {
	index = 64*index + pick(word)
	for depth--; depth >= 0; depth-- {
		index = 64*index + pick(s.layers[depth][index])
	}
	return index
}

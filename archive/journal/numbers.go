package journal

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"

	"github.com/sapeo-go/sapeo/internal/number"
)

// Numbers is a list of finite numbers. In JSON a short one is a list, and a long one
// a string: Base64 of their 64 bits each, little-endian. That is as exact, at
// about half the size and a fraction of the time to read.
type Numbers []float64

const (
	longestList    = 1000
	bytesPerNumber = 8
)

// MarshalJSON implements [json.Marshaler].
func (n Numbers) MarshalJSON() ([]byte, error) {
	if len(n) <= longestList {
		return json.Marshal([]float64(n))
	}
	packed := make([]byte, 0, bytesPerNumber*len(n))
	for _, value := range n {
		packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(value))
	}
	return json.Marshal(packed)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Numbers) UnmarshalJSON(text []byte) error {
	if len(text) == 0 || text[0] != '"' {
		return json.Unmarshal(text, (*[]float64)(n))
	}
	var packed []byte
	if err := json.Unmarshal(text, &packed); err != nil {
		return err
	}
	*n = make(Numbers, len(packed)/bytesPerNumber)
	for i := range *n {
		(*n)[i] = math.Float64frombits(binary.LittleEndian.Uint64(packed[bytesPerNumber*i:]))
	}
	if len(packed)%bytesPerNumber != 0 || !number.AllFinite(*n) {
		return errors.New("a string of residuals does not hold whole, finite numbers")
	}
	return nil
}

package program

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The text around a placeholder stays, and a value is never searched for names.
func FuzzTemplate(f *testing.F) {
	f.Add("R1 in out ", "r", " .end {other} }{", "{r}")
	f.Fuzz(func(t *testing.T, before, name, after, value string) {
		placeholder := "{" + name + "}"
		in := Input{Name: name, Value: Quote(value)}
		text := before + placeholder + after
		filled := Inputs{in}.expand([]string{text})[0]
		isAlone := strings.Index(text, placeholder) == strings.LastIndex(text, placeholder)
		if isAlone && !strings.Contains(text, "{"+placeholder+"}") {
			require.Equal(t, before+in.Text()+after, filled)
		}
	})
}

// What a pattern finds does not depend on the pieces in which the output arrives.
func FuzzPattern(f *testing.F) {
	f.Add(`gain\s*=\s*(\S+)`, "gain = 1\r\n\x1b[1mgain = 2.5D+3\x1b[0m dB\n", uint8(7), uint8(0))
	f.Add(`^r: (.*)$|none`, "r: [1, 2, 3]\nnone\nr: 4 5;6", uint8(3), uint8(3))
	f.Fuzz(func(t *testing.T, text, output string, cut, residuals uint8) {
		pattern, err := compilePattern(text)
		if err != nil {
			return
		}
		find := func(pieces ...string) ([]string, error) {
			m := matcher{pattern: pattern, wanted: int(residuals)}
			for _, piece := range pieces {
				_, _ = m.Write([]byte(piece))
			}
			m.search(0)
			require.LessOrEqual(t, m.line, strings.Count(output, "\n")+1)
			return m.fields(int(residuals))
		}
		whole, err := find(output)
		require.True(t, err != nil || len(whole) == max(int(residuals), 1))
		at := min(int(cut), len(output))
		pieced, _ := find(output[:at], output[at:])
		require.Equal(t, whole, pieced)
	})
}

package cli

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/problems/program"
)

// Each request gets one reply, and a failure is laid at the input's door.
func FuzzServe(f *testing.F) {
	const opening = `{"op": "open", "study": {"variable": [{"name": "x", "min": 0, "max": 1}, {"name": "k", "values": ["a", "b"]}], "objective": [{"name": "f"}]}}`
	f.Add(`{"op": "ask", "tag": [1]}
{"op": "tell", "results": {"id": 1, "outputs": [NaN]}}
{"op": "tell", "results": "x,k,f\n0.5,a,1", "replicates": true, "keep_outside": true}
{"op": "retract", "ids": [1]}
{"op": "status"}`)
	f.Add(`{"op": "tell", "results": [{"variables": {"x": 1, "k": "b"}, "outputs": {"f": 2}}]}
{"op": "explain", "require": ["f<=3"], "margin": ["5%"]}
{"op": "predict", "points": {"x": 0, "k": "a"}}
{"op": "best"}
{"op": "history"}`)
	f.Add(`{"op": "sampler", "sampler": {"objectives": 1, "seed": 2, "noisy": false}}
{"op": "suggest", "number": 2, "parameter": {"name": "x", "min": 1, "max": 9, "step": 2, "integer": true}, "trials": [` +
		`{"number": 0, "state": "complete", "objectives": [1], "constraints": [0], "curve": {"1": 2}, "parameters": [{"name": "x", "min": 1, "max": 9, "log": true, "value": 2}]},` +
		`{"number": 1, "state": "pruned", "curve": {"1": 3}, "parameters": [{"name": "k", "choices": ["1", "2"], "value": 1}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var output bytes.Buffer
		cmd := new(cobra.Command)
		cmd.SetContext(t.Context())
		cmd.SetOut(&output)
		lockFlag(cmd)
		s := newService(cmd)
		defer s.closeStudy()
		s.handle([]byte(opening))
		require.NotNil(t, s.study, &output)
		for line := range strings.Lines(text) {
			var r request
			_ = json.NewDecoder(bytes.NewReader(program.QuoteSpecials([]byte(line)))).Decode(&r)
			// These reach files and programs, or get no reply.
			if slices.Contains([]string{"open", "run", "report", "result", "stop"}, r.Op) {
				continue
			}
			output.Reset()
			s.handle([]byte(line))
			replies := slices.DeleteFunc(slices.Collect(strings.Lines(output.String())), func(l string) bool { return strings.HasPrefix(l, `{"note"`) })
			require.Len(t, replies, 1)
			var got reply
			require.NoError(t, json.Unmarshal([]byte(replies[0]), &got))
			require.True(t, got.Error == "" || got.Input, got.Error)
		}
	})
}

//go:build unix

package program

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// echoN starts a loop that has the value of the variable in $n.
const echoN = `while read -r input; do n=${input#*: }; n=${n%?}; `

// converse evaluates 1 to count or up to the first error, then finishes. It returns
// the outcomes that stand, by their point.
func converse(t *testing.T, text string, count int) (map[int]float64, error) {
	t.Helper()
	p, standing := script(t, text, Config{Persistent: true}), map[int]float64{}
	var err error
	for n := 1; n <= count && err == nil; n++ {
		outcome, failure := p.Evaluate(WithID(t.Context(), n), []float64{float64(n)})
		if err = failure; err == nil {
			standing[n] = outcome.Objectives[0]
		}
	}
	err = errors.Join(err, p.Finish(t.Context()))
	if surplus, ok := errors.AsType[*SurplusError](err); ok {
		for _, doubtful := range surplus.Doubtful {
			require.Equal(t, []float64{float64(doubtful.ID)}, doubtful.X)
			delete(standing, doubtful.ID)
		}
	}
	return standing, err
}

func TestNoShiftedAnswerStands(t *testing.T) {
	for name, text := range map[string]string{
		"at the start":         `echo 44; ` + echoN + `sleep 0.02; echo $n; done`,
		"before an answer":     echoN + `[ $n = 3 ] && echo 44; sleep 0.02; echo $n; done`,
		"after an answer":      echoN + `sleep 0.02; echo $n; [ $n = 3 ] && echo 44; done`,
		"with the last answer": echoN + `[ $n = 6 ] && echo 44; sleep 0.02; echo $n; done`,
		"every answer twice":   echoN + `printf '%s\n' $n $n; done`,
		"reading ahead":        `cat | { sleep 0.1; echo 44; ` + echoN + `sleep 0.02; echo $n; done; }`,
		"then a crash":         echoN + `[ $n = 6 ] && echo 44; echo $n; done; exit 1`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			standing, err := converse(t, text, 6)
			require.ErrorAs(t, err, new(*SurplusError))
			assert.Empty(t, standing)
		})
	}
}

func TestOneEvaluationShowsASurplus(t *testing.T) {
	for _, text := range []string{
		`echo 44; ` + echoN + `sleep 0.02; echo $n; done`,
		`cat | { sleep 0.1; echo 44; ` + echoN + `sleep 1.5; echo $n; done; }`,
		echoN + `printf '%s\n' $n done; done`,
	} {
		_, err := converse(t, text, 1)
		assert.ErrorAs(t, err, new(*SurplusError), text)
	}
}

func TestSurplusIsFoundLongBeforeTheInputEnds(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows the order of reading and printing")
	}
	var err error
	// Python writes a line's end on its own.
	for _, stray := range []string{"echo 44", "printf 44; sleep 0.1; echo"} {
		_, err = script(t, stray+"; read -r input; exec sleep 600", Config{Persistent: true}).Evaluate(t.Context(), []float64{1})
		assert.ErrorContains(t, err, `noticed at "44"`)
	}

	p := script(t, echoN+`[ $n = 2 ] && echo 44; sleep 0.02; echo $n; done`, Config{Persistent: true})
	for n := range 20 {
		if _, err = p.Evaluate(t.Context(), []float64{float64(n)}); err != nil {
			break
		}
	}
	assert.ErrorAs(t, err, new(*SurplusError))
}

func TestInterruptedConversationShowsItsSurplus(t *testing.T) {
	// It reads ahead, and holds its second line back until the input ends.
	p := script(t, `read -r input; echo 44; cat > /dev/null; printf '1\n2\n'`, Config{Persistent: true})
	_, err := p.Evaluate(WithID(t.Context(), 1), []float64{1})
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), grace/2)
	defer cancel()
	_, err = p.Evaluate(ctx, []float64{2})
	surplus, ok := errors.AsType[*SurplusError](err)
	require.True(t, ok, err)
	assert.Equal(t, []Evaluation{{1, []float64{1}}}, surplus.Doubtful)
}

func TestARemarkCostsOnlyTheAnswerBeforeIt(t *testing.T) {
	const tries = 10
	for range tries {
		standing, err := converse(t, echoN+`if [ $n = 3 ]; then printf '3\nsaved\n'; else echo $n; fi; done`, 3)
		if err != nil {
			require.ErrorContains(t, err, `noticed at "saved"`)
			assert.Equal(t, map[int]float64{1: 1, 2: 2}, standing)
			return
		}
		// Now and then it is seen only after the input has ended, as a farewell.
		require.Equal(t, map[int]float64{1: 1, 2: 2, 3: 3}, standing)
	}
	t.Fatal("the remark was never noticed")
}

func TestHealthyProgramIsLeftAlone(t *testing.T) {
	// Each answers with the number of lines that this process has read.
	const count = `while read -r input; do n=$((n+1)); `
	for name, text := range map[string]string{
		"quick":           count + `echo $n; done`,
		"slow to start":   `sleep 0.2; ` + count + `echo $n; done`,
		"tidying up":      count + `echo $n; sleep 0.002; done`,
		"blank lines":     `echo; ` + count + `echo; printf $n; echo; echo; done`,
		"reading ahead":   `cat | ` + count + `echo $n; done`,
		"a farewell":      count + `echo $n; done; echo "done after $n points"`,
		"missing the end": `while :; do read -r input; n=$((n+1)); echo $n; [ "$input" ] || sleep 0.01; done`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			standing, err := converse(t, text, 100)
			require.NoError(t, err)
			require.Len(t, standing, 100)
			assert.Equal(t, 100.0, standing[100])
		})
	}
}

func TestSurplusDoubtsTheProcessesThatEndedUnchecked(t *testing.T) {
	// It reads ahead, so its first process shifts two answers unnoticed before it fails.
	p := script(t, `cat | `+echoN+`case $n in 1|9) sleep 0.1; echo 44;; esac; sleep 0.1; [ $n = 2 ] && n=lost; echo $n; done`, Config{Persistent: true})
	var answered []Evaluation
	for _, n := range []int{1, 2, 3, 9} {
		if _, err := p.Evaluate(WithID(t.Context(), n), []float64{float64(n)}); err == nil {
			answered = append(answered, Evaluation{n, []float64{float64(n)}})
		}
	}
	surplus, ok := errors.AsType[*SurplusError](p.Finish(t.Context()))
	require.True(t, ok)
	assert.Subset(t, surplus.Doubtful, answered)
	assert.NoError(t, p.Finish(t.Context()), "the next run starts without doubts")
}

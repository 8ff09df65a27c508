package cocolog

import (
	"math"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sapeo-go/sapeo/bbob"
)

const (
	oldInfo = "funcId = 3, DIM = 2, Precision = 1.000e-008, algId = 'old, but good'\r\n% caf\xe9\r\n" +
		"data\\x.dat, 2:900|-1.0e-008, 7, 2:50|2.0e+000\r\n"
	oldData = "% function evaluation | noise-free fitness - Fopt (7.9e+01)\r\n1 +5.0e+001 +Inf 1 1\r\n800 +1e-009 +1.0e-009 1 1\r\n" +
		"% cut off\r\n1 9 9 1 1\r\n% third\r\n1 3 2 1 1\r\n"
	oldPairInfo = "algorithm = 'moo', indicator = 'hyp', folder = 'data'\n% none\nfunction =  4, dim =  5, x.dat, 1:0|0, 3:20|1e-1"
	oldPairData = "%\n% instance = 1, reference value = 0.5\n%\n% instance = 3, reference value = 8.0e-01\n% columns\n1\t2\t2\n7\t-1e-5\t0\n"
)

func folderOf(info, data string) fstest.MapFS {
	return fstest.MapFS{"sub/any.info": {Data: []byte(info)}, "sub/data/x.dat": {Data: []byte(data)}}
}

func TestReadsOldFormats(t *testing.T) {
	runs, err := readFS(folderOf(oldInfo, oldData))
	require.NoError(t, err)
	id := bbob.ID{Suite: bbob.Single, Function: 3, Instance: 2, Dimension: 2}
	assert.Equal(t, []Run{
		{id, "old, but good", "caf\uFFFD", 900, []Point{{1, math.Inf(1)}, {800, 1e-9}}, 0},
		{id, "old, but good", "caf\uFFFD", 50, []Point{{1, 2}}, 0},
	}, runs)

	runs, err = readFS(folderOf(oldPairInfo, oldPairData))
	require.NoError(t, err)
	id = bbob.ID{Suite: bbob.Biobjective, Function: 4, Instance: 3, Dimension: 5}
	assert.Equal(t, []Run{{id, "moo", "none", 20, []Point{{1, 2}, {7, -1e-5}}, 0.8}}, runs)
}

func TestReadsFurtherSuites(t *testing.T) {
	for header, want := range map[string]struct {
		suite   bbob.Suite
		runtime int
	}{
		"funcId = 105":                           {bbob.Noisy, 7},
		"suite = 'bbob-noisy', funcId = 130":     {bbob.Noisy, 7},
		"suite = 'sbox-cost', funcId = 5":        {bbob.Boxed, 7},
		"suite = 'bbob-mixint', funcId = 5":      {bbob.MixedInteger, 7},
		"suite = 'bbob-largescale', funcId = 5":  {bbob.LargeScale, 7},
		"suite = 'bbob-constrained', funcId = 5": {bbob.Constrained, 30},
	} {
		runs, err := readFS(folderOf(header+", DIM = 20\n%\ndata/x.dat, 1:7|1e-1", "%\n1 0 9 1 000\n7 30 0.1 1 090\n"))
		require.NoError(t, err)
		assert.Equal(t, want.suite, runs[0].Suite)
		assert.Equal(t, []Point{{1, 9}, {want.runtime, 0.1}}, runs[0].Trace, header)
		assert.Equal(t, want.runtime, runs[0].Evaluations, header)
	}
}

// lengths lists the dimension, the instance and the last logged evaluation of each run.
func lengths(t *testing.T, folder fstest.MapFS) (listed [][3]int) {
	t.Helper()
	runs, err := readFS(folder)
	require.NoError(t, err)
	for _, run := range runs {
		listed = append(listed, [3]int{run.Dimension, run.Instance, run.Trace[len(run.Trace)-1].Evaluation})
	}
	return listed
}

func TestHeaderOnTheLineOfTheLastEntry(t *testing.T) {
	folder := folderOf("funcId = 1, DIM = 2\n%\ndata/x.dat, 6:10|1.3e+03funcId = 1, DIM = 3, algId = 'a'\n%\ndata/y.dat, 6:20|2e+00", "%\n10 1 1\n")
	folder["sub/data/y.dat"] = &fstest.MapFile{Data: []byte("%\n20 1 1\n")}
	assert.Equal(t, [][3]int{{2, 6, 10}, {3, 6, 20}}, lengths(t, folder))
}

func TestBatchesThatShareADataFile(t *testing.T) {
	const header = "funcId = 1, DIM = 2\n%\n"
	folder := folderOf(header+"data/x.dat, 1:10|1\n"+header+"data/x.dat, 2:20|1\n", "%\n10 1 1\n%\n20 1 1\n")
	assert.Equal(t, [][3]int{{2, 1, 10}, {2, 2, 20}}, lengths(t, folder))
}

func TestAKillCostsOnlyTheRunUnderWay(t *testing.T) {
	const info = "funcId = 1, DIM = 2\n%\ndata/x.dat, 1:10|1, 2, 3:30|1, 4\nfuncId = 1, DIM = 3\n%\ndata/unwritten.dat, 1"
	folder := folderOf(info, "%\n10 1 1\n%\n1 1 1\n2 +1.5e% again\n30 1 1\n%\n4 +")
	assert.Equal(t, [][3]int{{2, 1, 10}, {2, 3, 30}}, lengths(t, folder))
}

func TestDamageIsNamed(t *testing.T) {
	const header = "funcId = 3, DIM = 2\n%\n"
	for _, c := range []struct{ info, data, message string }{
		{header + "data/y.dat, 1:5|0", "", "y.dat"},
		{header + "data/x.dat, 1:5|0, 2:5|0", "%\n1 0 1\n", "no data for instance 2"},
		{header + "data/x.dat, 1:five|0", "%\n1 0 1\n", "instance:evaluations"},
		{header + "data/x.dat, -1:5|0", "%\n1 0 1\n", "instance:evaluations"},
		{header + "data/x.dat, 1:5|0", "%\n1 0 1\n2 0", "x.dat, line 3"},
		{"funcId = 131, DIM = 2\n%\ndata/x.dat, 1:5|0", "", "no function 131"},
		{"suite = 'bbob-noisy', " + header + "data/x.dat, 1:5|0", "", "bbob-noisy"},
	} {
		_, err := readFS(folderOf(c.info, c.data))
		assert.ErrorContains(t, err, c.message)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(oldInfo, oldData)
	f.Add(oldPairInfo, oldPairData)
	f.Fuzz(func(t *testing.T, info, data string) {
		runs, _ := readFS(folderOf(info, data))
		for _, run := range runs {
			require.Positive(t, run.Evaluations)
			require.NotEmpty(t, run.Trace)
		}
	})
}

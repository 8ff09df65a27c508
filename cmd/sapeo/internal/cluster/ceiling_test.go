package cluster

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// BenchmarkCeiling passes empty jobs through the embedded server, to workers
// with 8 slots each.
func BenchmarkCeiling(b *testing.B) {
	for _, workers := range []int{32, 1000} {
		b.Run(fmt.Sprint(workers, " workers"), func(b *testing.B) {
			config := configFor(b, embedded)
			config.AckWait = 10 * time.Second
			c := start(b, config)
			for range workers {
				serve(b, c, 8, answering(""))
			}
			var asking errgroup.Group
			asking.SetLimit(1000)
			b.ResetTimer()
			for job := range b.N {
				asking.Go(func() error {
					defer c.Forget(job)
					_, err := c.Do(b.Context(), job, new(string))
					return err
				})
			}
			require.NoError(b, asking.Wait())
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "jobs/s")
			b.StopTimer()
			require.NoError(b, c.Finish())
		})
	}
}

//go:build !(linux || darwin || freebsd)

package bench

import "time"

var epoch = time.Now()

// threadTime makes do with elapsed time where there is no fine clock per thread.
func threadTime() time.Duration { return time.Since(epoch) }

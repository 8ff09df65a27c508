// Sapeo optimises expensive functions, and benchmarks the optimisers that do.
//
// Results go to standard output; progress and messages go to standard error.
// The exit status is 0 when the work is done, 1 if it failed, and 2 for bad
// usage or input. Run "sapeo help" for the commands.
package main

import "github.com/sapeo-go/sapeo/cmd/sapeo/cli"

func main() { cli.Main(nil) }

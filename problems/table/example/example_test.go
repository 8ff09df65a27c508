package example_test

import (
	"fmt"

	"github.com/sapeo-go/sapeo/problems/table/example"
)

func Example() {
	springs, err := example.Table()
	if err != nil {
		panic(err)
	}
	fmt.Println(springs.Len(), springs.Sheet.Row(0))
	// Output: 504 [music wire 2.5 4 false 26.4 0.591]
}

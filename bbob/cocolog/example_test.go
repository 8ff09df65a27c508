package cocolog_test

import (
	"fmt"
	"log"
	"os"

	"github.com/sapeo-go/sapeo/bbob"
	"github.com/sapeo-go/sapeo/bbob/cocolog"
)

func Example() {
	problem, err := bbob.New(bbob.ID{Suite: bbob.Single, Function: 1, Instance: 1, Dimension: 2})
	if err != nil {
		log.Fatal(err)
	}
	recorder := cocolog.NewRecorder(problem)
	for _, x := range [][]float64{{4, 4}, {0, 0}, {0.25, -1.15}} {
		recorder.Observe(x, problem.Values(nil, x))
	}

	dir, _ := os.MkdirTemp("", "coco")
	defer os.RemoveAll(dir)
	fmt.Println(cocolog.Write(dir, "three-guesses", "", []cocolog.Log{recorder.Log()}))

	runs, err := cocolog.Read(dir)
	fmt.Println(runs[0].ID, runs[0].Hits([]float64{100, 10, 1e-4, 1e-8}), err)
	// Output:
	// <nil>
	// bbob_f001_i01_d02 [1 2 3 0] <nil>
}

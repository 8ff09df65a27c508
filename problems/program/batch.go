package program

import (
	"fmt"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
)

// batchSyntax holds the characters that cmd.exe acts on in an argument, or splits it
// at. No quoting protects them all, since a batch file parses its arguments again.
const batchSyntax = "&|<>^%!\",;=\r\n"

// checkBatchValues refuses to put a value into a command in which it would not stay text.
func checkBatchValues(command []string, inputs Inputs) error {
	for _, in := range inputs {
		at := strings.IndexAny(in.Text(), batchSyntax)
		if at >= 0 && Mentions(command, in.Name) && startsCmd(command[0]) {
			return fmt.Errorf("{%s} can be %.100q, and cmd.exe, which runs this command, would not take its %q for text; "+
				"rename the value, start the program without a batch file, or leave {%[1]s} out and read it from standard input",
				in.Name, in.Text(), in.Text()[at:at+1])
		}
	}
	return nil
}

// startsCmd reports whether program is cmd.exe or a batch file, which Windows hands
// to it. The name counts on every system, as a study may have workers on any.
func startsCmd(program string) bool {
	if runtime.GOOS == "windows" {
		if found, err := exec.LookPath(program); err == nil {
			program = found // the extension may be left out
		}
	}
	// Windows ignores case, and dots and spaces at the end.
	name := path.Base(strings.ReplaceAll(strings.ToLower(strings.TrimRight(program, ". ")), `\`, "/"))
	return slices.Contains([]string{".bat", ".cmd"}, path.Ext(name)) || name == "cmd" || name == "cmd.exe"
}

package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sapeo-go/sapeo/internal/spelling"
)

// britishFlags lets --minimise and --maximise stand for the flags with a z.
func britishFlags(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	return pflag.NormalizedName(strings.Replace(name, "imise", "imize", 1))
}

// kindredFlags maps a flag of one command to the one that does its job in another.
var kindredFlags = map[string]string{"jobs": "workers", "workers": "jobs", "algorithm": "rule", "output": "out", "batch": "count", "count": "batch"}

// explainFlag rewords an error of the flag parser so that it names the cure.
func explainFlag(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		kinds := map[string]string{
			"int": "a whole number such as 100", "uint64": "a whole number from 0", "float64": "a number such as 0.05",
			"duration": "a time such as 30s or 5m", "bool": "no value",
		}
		if kind, ok := kinds[invalid.GetFlag().Value.Type()]; ok {
			return fmt.Errorf("--%s takes %s, not %q", invalid.GetFlag().Name, kind, invalid.GetValue())
		}
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	name := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		if strings.ContainsAny(name, "0123456789.") {
			return fmt.Errorf("-%s looks like a flag; put -- before numbers that may be negative", letters)
		}
		name, _, _ = strings.Cut(letters, "=")
	}
	var known []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
	if slices.Contains(known, "--"+kindredFlags[name]) {
		name = kindredFlags[name]
	}
	return fmt.Errorf("%w; %s", err, spelling.Suggestion("--"+name, known))
}

// rivalFlags finds the flags in cobra's error for those that exclude each other.
var rivalFlags = regexp.MustCompile(`\[([^\]]+)\] were all set$`)

// checkFlagGroups refuses flags that exclude each other, naming only those that were given.
func checkFlagGroups(cmd *cobra.Command) error {
	err := cmd.ValidateFlagGroups()
	if match := rivalFlags.FindStringSubmatch(fmt.Sprint(err)); match != nil {
		return fmt.Errorf("--%s do not go together; give one of them", strings.ReplaceAll(match[1], " ", " and --"))
	}
	return err
}

// atMost is for a command that takes up to count arguments.
func atMost(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > count {
			return fmt.Errorf("unexpected argument %q; the form is \"%s\", and a flag takes one value each time", args[count], cmd.UseLine())
		}
		return nil
	}
}

// checkOut refuses, before any work is done, an --out that cannot become a folder.
func checkOut(cmd *cobra.Command) error {
	out := cmd.Flags().Lookup("out")
	if out == nil {
		return nil
	}
	for path := filepath.Clean(out.Value.String()); path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return fmt.Errorf("--out %s is a file, not a folder", path)
		}
	}
	return nil
}

// refuseUnknownTopics makes a slip after "help" or "completion" bad usage. Cobra
// would print help and succeed, even into a file meant for a completion script.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, topic []string) error {
				_, _, err := root.Find(topic)
				return err
			}
		case "completion":
			cmd.Example = "  source <(sapeo completion bash)"
			cmd.Args = cobra.ArbitraryArgs
			cmd.RunE = func(*cobra.Command, []string) error { return usagef("name a shell: bash, zsh, fish or powershell") }
		}
	}
}

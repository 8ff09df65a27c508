package page

import (
	"fmt"
	"slices"
	"strings"
)

// Relabel returns what to call each of the names, given choices of the form
// NAME=LABEL. Both may hold "=", so the longest name that fits is meant.
func Relabel(names, choices []string) (map[string]string, error) {
	labels := map[string]string{}
	for _, name := range names {
		labels[name] = name
	}
	for _, choice := range choices {
		meant := ""
		for _, name := range names {
			if strings.HasPrefix(choice, name+"=") && len(name) > len(meant) {
				meant = name
			}
		}
		if meant == "" {
			return nil, fmt.Errorf("the label %q is not NAME=LABEL for any of:\n  %s", choice, strings.Join(names, "\n  "))
		}
		label := strings.TrimSpace(choice[len(meant)+1:])
		switch {
		case label == "" || printable(label) != label:
			return nil, fmt.Errorf("the label of %s must be one line of text", meant)
		case labels[meant] != meant:
			return nil, fmt.Errorf("%s has two labels, %q and %q", meant, labels[meant], label)
		}
		labels[meant] = label
	}
	for _, name := range names {
		alike := func(other string) bool { return other != name && labels[other] == labels[name] }
		if i := slices.IndexFunc(names, alike); i >= 0 {
			return nil, fmt.Errorf("%s and %s would both be called %q", name, names[i], labels[name])
		}
	}
	return labels, nil
}

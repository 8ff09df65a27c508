// Package option holds the checks of options that several parts have in common.
package option

import "fmt"

// Validate checks the options of a part that has a method Validate() error.
func Validate[Part any](part Part) error {
	if v, ok := any(part).(interface{ Validate() error }); ok {
		return v.Validate()
	}
	return nil
}

// CheckStep reports a host's step size that is no share of the box.
func CheckStep(step float64) error {
	if !(step >= 0 && step <= 1) {
		return fmt.Errorf("the step is a share of the box between 0 and 1, not %v", step)
	}
	return nil
}

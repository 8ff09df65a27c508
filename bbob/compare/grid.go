package compare

import (
	"slices"
	"strings"

	"github.com/sapeo-go/sapeo/algorithm/catalog"
	"github.com/sapeo-go/sapeo/internal/list"
)

// Grid lists values for each factor of a setting. A value is written as in a
// SPEC and may carry its part's options, as in "proportional:factor=0.3".
type Grid struct {
	// Hosts are cmaes for one objective and smsemoa for several if empty.
	Hosts []string
	// Chains are uf and tau+f if empty.
	Chains []string
	// The other factors keep the catalog's defaults if empty. Taus apply to
	// the chains that hold tau.
	Epsilons, Alphas, Taus, Selections, Models []string
	// OneAtATime starts from the first host and chain with the catalog's
	// defaults, and tries each value alone. Otherwise every combination is run.
	OneAtATime bool
}

func (g Grid) isZero() bool {
	return len(slices.Concat(g.Hosts, g.Chains, g.Epsilons, g.Alphas, g.Taus, g.Selections, g.Models)) == 0
}

// The factors, in the order in which a SPEC lists them.
const (
	hostFactor = iota
	chainFactor
	tauFactor
	alphaFactor
	selectionFactor
	epsilonFactor
	modelFactor
	factors
)

var factorKeys = [factors]string{"", "chain", "tau", "alpha", "selection", "epsilon", "model"}

type combination [factors]string

// specs lists the settings, but stops once there are more than MaxSettings.
func (g Grid) specs(defaultHost string) []string {
	values := [factors][]string{g.Hosts, g.Chains, g.Taus, g.Alphas, g.Selections, g.Epsilons, g.Models}
	defaults := [factors][]string{{defaultHost}, {"uf", "tau+f"}}
	var first combination
	for factor := range values {
		if len(values[factor]) == 0 {
			values[factor] = defaults[factor]
		}
		if len(values[factor]) > 0 && (factor <= chainFactor || !g.OneAtATime) {
			first[factor] = values[factor][0]
		}
	}
	combinations := []combination{first}
	for factor, all := range values {
		bases := combinations
		if g.OneAtATime {
			bases = bases[:1]
			// A level of τ varies the first chain that has one.
			if i := slices.IndexFunc(combinations, combination.hasTau); factor == tauFactor && i >= 0 {
				bases = combinations[i : i+1]
			}
		}
		for _, value := range all {
			for _, c := range bases {
				c[factor] = value
				known := slices.ContainsFunc(combinations, func(d combination) bool { return d.spec() == c.spec() })
				if !known && len(combinations) <= MaxSettings {
					combinations = append(combinations, c)
				}
			}
		}
	}
	return list.Map(combinations, combination.spec)
}

func (c combination) hasTau() bool {
	return strings.Contains(strings.ToLower(c[chainFactor]), "tau") || strings.Contains(c[chainFactor], "τ")
}

// spec leaves out the factors that mean nothing beside the others.
func (c combination) spec() string {
	if c[chainFactor] == "f" {
		return c[hostFactor]
	}
	if strings.HasPrefix(c[selectionFactor], "tolerant") {
		c[chainFactor] = ""
	}
	if !c.hasTau() {
		c[tauFactor] = ""
	}
	fields := []string{c[hostFactor]}
	for factor := chainFactor; factor < factors; factor++ {
		if c[factor] != "" {
			fields = append(fields, factorKeys[factor]+"="+c[factor])
		}
	}
	return strings.Replace(strings.ReplaceAll(strings.Join(fields, ","), ":", ","), ",", ":", 1)
}

// tour is the comparison of a zero Settings: each relation once, each way of
// selecting, and the published variants.
func tour(host string) []string {
	specs := []string{
		host + ":chain=uf",
		host + ":chain=tau+f",
		host + ":chain=tau+f,tau=0.2",
		host + ":chain=c",
		host + ":chain=p",
		host + ":chain=o",
		host + ":chain=u,selection=certified",
		host + ":chain=tau,selection=certified",
		"sapeo-uf-ho",
		"sapeo-ucp-ho",
	}
	if host == catalog.UsualHost(1) {
		specs = append(specs, host+":selection=tolerant", "oneplusone:chain=uf,epsilon=quantile")
	}
	return specs
}

package catalog

import (
	"fmt"

	"github.com/sapeo-go/sapeo/algorithm/sapeo"
)

// Default names our best optimiser, [sapeo.Default].
const Default = "sapeo"

func defaultVariant(o *Options) []string {
	proposers := "proposer="
	if o.Task.HasResiduals() {
		proposers += "squares+"
	}
	if o.Task.Objectives > 1 {
		return []string{"host=frontier", "model=adaptive", proposers + "global+hypervolume", "epsilon=off", "reserve=false"}
	}
	h := sapeo.DefaultHost()
	return []string{
		fmt.Sprintf("host=cmaes,step=%v,crowd=%v,growth=%v,learning=%v,mixed=%v", h.Step, h.Crowd, h.Growth, h.Learning, h.Mixed),
		fmt.Sprint("model=kriging,inflation=1,misses=", sapeo.DefaultMisses), "selection=tolerant,risk=auto",
		proposers + "global+additive+newton+explore+curvature+denoise",
		"epsilon=off", "reserve=false", fmt.Sprint("idle=", sapeo.Default(o.Task).MaxIdle),
	}
}

// The published variants follow the outline of Volz, Rudolph and Naujoks (EMO
// and GECCO 2017). Their details are reconstructed: see docs/algorithms.md.
func (c *Catalog) addVariants() {
	const (
		ordinary  = "model=ordinary"
		joint     = "model=kriging,kernel=squared-exponential,trend=constant,warp=false"
		published = "epsilon=quantile,calibrate=false"
	)
	add := func(name, doc string, settings ...string) { c.Variants.Add(name, doc, Fixed(settings)) }
	c.Variants.Add(Default, "our best optimiser for the task", defaultVariant)
	add("sapeo-uf-ho", "published: rank by u, and evaluate what that leaves undecided", "chain=uf", ordinary, published)
	add("sapeo-uf", "the name of sapeo-uf-ho for one objective", "chain=uf", ordinary, published)
	add("sapeo-ucp-ho", "published: rank by u, c, then p; only the threshold evaluates", "chain=ucp", ordinary, published)
	add("sapeo-ucp", "the name of sapeo-ucp-ho for one objective", "chain=ucp", ordinary, published)
	add("sapeo-uc-hc", "published: rank by u, then c; ties favour low, tight intervals", "chain=uc", "secondary=hc", ordinary, published)
	add("sapeo-tf-ho", "sapeo-uf-ho with the relation tau and a joint model", "chain=tau+f", joint, published)
	add("sapeo-tp-ho", "rank by tau, then p; only the threshold evaluates", "chain=tau+p", joint, published)
	add("sa-sms-p", "baseline: SMS-EMOA with pre-selection by p", "host=smsemoa", "proposer=preselect", ordinary, "reserve=false")
	add("sa-sms-o", "baseline: SMS-EMOA with pre-selection by o", "host=smsemoa", "proposer=preselect,by=o", ordinary, "reserve=false")
	add("sa-cma-p", "baseline: CMA-ES with pre-selection by p", "host=cmaes", "proposer=preselect", ordinary, "reserve=false")
	add("sa-cma-o", "baseline: CMA-ES with pre-selection by o", "host=cmaes", "proposer=preselect,by=o", ordinary, "reserve=false")
}

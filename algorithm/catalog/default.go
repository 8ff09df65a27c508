package catalog

import (
	"github.com/sapeo-go/sapeo/algorithm/dominance"
	"github.com/sapeo-go/sapeo/algorithm/sapeo"
	"github.com/sapeo-go/sapeo/surrogate/kriging"
)

// addDefault adds "sapeo". Its options adjust the parts that it has; the
// options common to all variants replace them.
func (c *Catalog) addDefault() {
	c.Variants.Add("sapeo", "our best optimiser for the task", func(o *Options) sapeo.Config {
		config := sapeo.Default(o.Task)
		if name, given := o.read("host", "its own", "another evolutionary algorithm, whose own options are valid too"); given {
			config.Host = o.catalog.Hosts.make(o, "host", name)
		}
		if model, ok := config.Model.(*kriging.Local); ok && !o.has("model") {
			adjustLocal(o, model)
		}
		if selection, ok := config.Selection.(*dominance.Tolerant); ok && !o.has("selection") && !o.has("chain") {
			adjustTolerant(o, selection)
		}
		return config
	})
}

package cluster

import (
	"maps"
	"sync"
	"time"
)

// roster counts the workers that have been heard from lately.
type roster struct {
	mutex   sync.Mutex
	members map[string]sighting
	changed func(workers, slots int)
}

type sighting struct {
	slots int
	time  time.Time
}

func (r *roster) see(m member) {
	r.update(func() {
		if r.members[m.ID] = (sighting{m.Slots, time.Now()}); m.Slots == 0 {
			delete(r.members, m.ID)
		}
	})
}

func (r *roster) forget(before time.Time) {
	r.update(func() { maps.DeleteFunc(r.members, func(_ string, s sighting) bool { return s.time.Before(before) }) })
}

func (r *roster) mute() { r.update(func() { r.changed = nil }) }

func (r *roster) empty() (empty bool) {
	r.update(func() { empty = len(r.members) == 0 })
	return empty
}

func (r *roster) update(edit func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	before := len(r.members)
	if edit(); len(r.members) == before || r.changed == nil {
		return
	}
	slots := 0
	for _, s := range r.members {
		slots += s.slots
	}
	r.changed(len(r.members), slots)
}

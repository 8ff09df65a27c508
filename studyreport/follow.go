package studyreport

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/sapeo-go/sapeo/algorithm/study"
)

// After drawing the page, a follower rests for the least pause, or for so many times as
// long as that took, so that it takes little from the evaluations.
const (
	leastPause = 500 * time.Millisecond
	restFactor = 5
)

// Follow writes the page of s as Write does, and keeps it current in the background; an
// open copy reloads itself. Call finish once s is no longer being changed, as after its
// Run: it writes the last page, which no longer reloads. A page that cannot be written
// meanwhile is a note to the study's Notify, and never disturbs the run.
func Follow(s *study.Study, dir string) (finish func() error, err error) {
	f := follower{definition: s.Definition, dir: dir, drawn: -1}
	if err := f.update(); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	var background sync.WaitGroup
	background.Go(func() { f.follow(ctx) })
	return func() error {
		stop()
		background.Wait()
		return Write(s.History, dir)
	}, nil
}

// follower reads the journal itself, and so shares no state with the run.
type follower struct {
	definition *study.Definition
	dir        string
	drawn      int64 // the journal's size, as of the page
}

func (f *follower) follow(ctx context.Context) {
	for pause, warned := leastPause, false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		began := time.Now()
		if err := f.update(); err != nil && !warned && f.definition.Notify != nil {
			f.definition.Notify(fmt.Sprint("the report is not current, but the run goes on: ", err))
			warned = true
		}
		pause = max(leastPause, restFactor*time.Since(began))
	}
}

func (f *follower) update() error {
	journal, err := os.Stat(f.definition.JournalPath())
	if err != nil || journal.Size() == f.drawn {
		return err
	}
	h, err := study.Read(f.definition)
	if err != nil {
		return err
	}
	p := newPage(h)
	p.Live = true
	p.Subtitle += " This page follows the run; it last changed on " + time.Now().Format("2 January at 15:04:05.")
	if err := p.Write(Path(f.dir)); err != nil {
		return err
	}
	f.drawn = journal.Size()
	return nil
}

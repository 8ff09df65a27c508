package cluster

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// protocol changes when coordinators and workers of two releases can no longer
// work together. The names and the sealing of the manifest must never change.
const protocol = 1

// manifest tells workers what they join.
type manifest struct {
	Protocol int             `json:"protocol"`
	AckWait  time.Duration   `json:"ack_wait"`
	Work     json.RawMessage `json:"work"`
}

// The kinds of message. A job whose workers keep dying moves to the suspects,
// of which a worker takes only one at a time. Otherwise the jobs that happened
// to share a worker with a deadly one would follow it from one death to the next.
const (
	jobs     = "jobs"
	suspects = "suspects"
	results  = "results"
	presence = "presence"
)

// deliveries is how often a job is started from each of the two queues.
const deliveries = 2

// result answers a job, with a value or a failure.
type result struct {
	Value   json.RawMessage `json:"value,omitempty"`
	Failure string          `json:"failure,omitempty"`
}

// member is what a worker says of itself. It has no slots once it leaves.
type member struct {
	ID    string `json:"id"`
	Slots int    `json:"slots"`
}

// link is one end's view of the streams.
type link struct {
	js     jetstream.JetStream
	secret *Secret
	// name keeps secrets apart on a server, and edition the successive
	// manifests of one, as when a study file is edited between runs.
	name, edition string
}

func newLink(js jetstream.JetStream, secret *Secret) link {
	return link{js: js, secret: secret, name: secret.label("streams")}
}

func (l link) editionOf(m manifest) string { return l.secret.label(string(m.Work)) }

func (l link) resultStream() string { return "sapeo_" + l.name + "_results" }
func (l link) jobStream() string    { return "sapeo_" + l.name + "_jobs" }

// consumer names the one consumer of a kind of message.
func (l link) consumer(kind string) string { return kind + "_" + l.edition }

func (l link) subject(kind, key string) string { return "sapeo." + l.name + "." + kind + "." + key }

func keyOf(subject string) string { return subject[strings.LastIndexByte(subject, '.')+1:] }

func (l link) seal(kind, key string, message any) ([]byte, error) {
	return l.secret.seal(l.edition+kind+key, message)
}

func (l link) open(kind, subject string, sealed []byte, message any) error {
	return l.secret.open(l.edition+kind+keyOf(subject), sealed, message)
}

// publish returns once the stream has stored the message.
func (l link) publish(ctx context.Context, kind, key string, sealed []byte) error {
	once := jetstream.WithMsgID(rand.Text())
	return acrossOutages(ctx, func() error {
		_, err := l.js.Publish(ctx, l.subject(kind, key), sealed, once)
		return err
	})
}

// errNoWork means that the streams are gone, or were never there.
var errNoWork = errors.New("the server holds no work for this secret")

func (l link) readManifest(ctx context.Context) (m manifest, stream jetstream.Stream, err error) {
	stream, err = l.js.Stream(ctx, l.resultStream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = errNoWork
	}
	if err != nil {
		return m, nil, err
	}
	sealed, _ := base64.StdEncoding.DecodeString(stream.CachedInfo().Config.Metadata["manifest"])
	if l.secret.open("manifest", sealed, &m) != nil {
		err = errNoWork
	}
	return m, stream, err
}

// stored returns the result that the stream holds for a job, if any.
func (l link) stored(ctx context.Context, stream jetstream.Stream, key string) (r result, found bool, err error) {
	err = acrossOutages(ctx, func() error {
		msg, err := stream.GetLastMsgForSubject(ctx, l.subject(results, key))
		found = err == nil && l.open(results, msg.Subject, msg.Data, &r) == nil
		return err
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		err = nil
	}
	return r, found, err
}

// endedPath is a file that spares a worker who comes late, and shares the
// coordinator's disk, the wait for a server that has gone for good.
func (s *Secret) endedPath() string { return s.path + ".ended" }

func (s *Secret) ended() bool {
	_, err := os.Stat(s.endedPath())
	return err == nil
}

// unsentPath is where a result waits while the server is out of reach.
func (l link) unsentPath(key string) string {
	return filepath.Join(filepath.Dir(l.secret.path), fmt.Sprintf("unsent-%s.%s", l.edition, key))
}

// sendUnsent publishes the results that workers had to leave behind.
func (l link) sendUnsent(ctx context.Context) error {
	pattern := l.unsentPath("")
	entries, _ := os.ReadDir(filepath.Dir(pattern)) // No worker could write to a folder that is closed.
	for _, entry := range entries {
		key, ours := strings.CutPrefix(entry.Name(), filepath.Base(pattern))
		if !ours {
			continue
		}
		sealed, err := os.ReadFile(l.unsentPath(key))
		if err == nil && l.open(results, key, sealed, new(result)) == nil {
			if err := l.publish(ctx, results, key, sealed); err != nil {
				return err
			}
			_ = os.Remove(l.unsentPath(key)) // Sending it again does no harm.
		}
	}
	return nil
}

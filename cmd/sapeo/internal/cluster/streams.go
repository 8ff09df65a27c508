package cluster

import (
	"context"
	"encoding/base64"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// maxWorkers bounds the requests for a job that may wait at once.
const maxWorkers = 100_000

// createStreams keeps those of an earlier coordinator if it did the same work.
func (l link) createStreams(ctx context.Context, m manifest) (jobStream, resultStream jetstream.Stream, err error) {
	old, _, err := l.readManifest(ctx)
	if err == nil && (old.Protocol != m.Protocol || l.editionOf(old) != l.edition) {
		err = l.deleteStreams(ctx)
	}
	if err != nil && !errors.Is(err, errNoWork) {
		return nil, nil, err
	}
	jobStream, err = l.js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: l.jobStream(), Subjects: []string{l.subject(jobs, "*"), l.subject(suspects, "*")},
		Retention: jetstream.WorkQueuePolicy,
	})
	if err != nil {
		return nil, nil, err
	}
	for _, kind := range []string{jobs, suspects} {
		if _, err := jobStream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: l.consumer(kind), FilterSubject: l.subject(kind, "*"),
			AckWait: m.AckWait, MaxAckPending: -1, MaxWaiting: maxWorkers,
		}); err != nil {
			return nil, nil, err
		}
	}
	// The manifest comes last, so a worker that sees it finds the queues too.
	sealed, err := l.secret.seal("manifest", m)
	if err != nil {
		return nil, nil, err
	}
	resultStream, err = l.js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{
		Name: l.resultStream(), Subjects: []string{l.subject(results, "*")}, AllowDirect: true,
		Metadata: map[string]string{"manifest": base64.StdEncoding.EncodeToString(sealed)},
	})
	return jobStream, resultStream, err
}

// deleteStreams is also how workers learn that the work has ended.
func (l link) deleteStreams(ctx context.Context) error {
	for _, name := range []string{l.resultStream(), l.jobStream()} {
		if err := l.js.DeleteStream(ctx, name); err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
	}
	return nil
}

// addKeys marks the jobs of which the stream holds a message.
func addKeys(ctx context.Context, keys map[string]bool, stream jetstream.Stream) error {
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(">"))
	if err != nil {
		return err
	}
	for subject := range info.State.Subjects {
		keys[keyOf(subject)] = true
	}
	return nil
}

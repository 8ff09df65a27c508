package cluster

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// maxWorkers bounds the requests for a job that may wait at once.
	maxWorkers = 100_000
	// claimWait is how long a job that was delivered may go unclaimed, as when its
	// worker has just left. Delivering it again too early does no harm.
	claimWait = 2 * time.Second
	// clusterReplicas lets a stream outlive one server of a cluster.
	clusterReplicas = 3

	// The bytes that the streams reserve, unless the server has fewer to give. A
	// full stream only makes its senders wait.
	jobBytes, resultBytes, leastBytes = 250_000, 60_000_000, 500
	// storeOverhead is more than a stream adds to the size of a message.
	storeOverhead = 100
)

// createStreams empties the queue of an earlier coordinator, and keeps the results.
// It returns what the server has granted for the queue.
func (l link) createStreams(ctx context.Context, m manifest, storage jetstream.StorageType) (granted jetstream.StreamConfig, err error) {
	queue, err := l.ensureStream(ctx, jobs, jetstream.StreamConfig{Storage: storage, MaxBytes: jobBytes, Retention: jetstream.WorkQueuePolicy})
	if err != nil {
		return granted, err
	}
	if err := queue.Purge(ctx); err != nil {
		return granted, err
	}
	if _, err := queue.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: jobs, AckWait: claimWait, MaxAckPending: -1, MaxWaiting: maxWorkers,
	}); err != nil {
		return granted, err
	}
	// The manifest comes last, so a worker that sees it finds the queue too.
	sealed, err := l.secret.seal("manifest", m)
	if err != nil {
		return granted, err
	}
	_, err = l.ensureStream(ctx, results, jetstream.StreamConfig{
		Storage: storage, MaxBytes: resultBytes,
		Metadata: map[string]string{"manifest": base64.StdEncoding.EncodeToString(sealed)},
	})
	return queue.CachedInfo().Config, err
}

// ensureStream renews the metadata of a stream that exists. It creates another
// with as many replicas and bytes as the server grants: a client can learn the
// limits of a server only by asking for less until it agrees.
func (l link) ensureStream(ctx context.Context, kind string, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := l.openStream(ctx, kind)
	if err == nil && config.Metadata != nil {
		existing := stream.CachedInfo().Config
		existing.Metadata = config.Metadata
		return l.js.UpdateStream(ctx, existing)
	}
	if !errors.Is(err, errNoWork) {
		return stream, err
	}
	config.Name, config.Subjects, config.Discard = l.stream(kind), []string{l.subject(kind)}, jetstream.DiscardNew
	wanted := config.MaxBytes
	for _, config.Replicas = range []int{clusterReplicas, 1} {
		if config.Replicas > 1 && !l.clustered() {
			continue
		}
		for config.MaxBytes = wanted; config.MaxBytes >= leastBytes; config.MaxBytes /= 4 {
			stream, err = l.js.CreateStream(ctx, config)
			if transient(err) || !errors.As(err, new(*jetstream.APIError)) {
				return stream, err
			}
		}
	}
	return nil, SetupError{fmt.Errorf("the server refuses even a stream of %d bytes: %w", 4*config.MaxBytes, err)}
}

func (l link) clustered() bool { return l.js.Conn().ConnectedClusterName() != "" }

// deleteStreams is also how workers learn that the work has ended.
func (l link) deleteStreams(ctx context.Context) error {
	for _, kind := range []string{results, jobs} {
		if err := l.js.DeleteStream(ctx, l.stream(kind)); err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return err
		}
	}
	return nil
}

// fetchResults passes on the results that wait on the server, and may remove them there.
func (l link) fetchResults(ctx context.Context, keep func(Result) error, remove bool) error {
	stream, err := l.openStream(ctx, results)
	if err != nil || stream.CachedInfo().State.Msgs == 0 {
		return err
	}
	state := stream.CachedInfo().State
	for sequence := state.FirstSeq; sequence <= state.LastSeq; sequence++ {
		var r Result
		msg, err := stream.GetMsg(ctx, sequence)
		if err == nil && l.secret.open(results, msg.Data, &r) == nil {
			err = keep(r)
		}
		if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
	}
	if !remove {
		return nil
	}
	return stream.Purge(ctx, jetstream.WithPurgeSequence(state.LastSeq+1))
}

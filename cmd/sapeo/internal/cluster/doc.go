// Package cluster hands jobs to workers on other machines through NATS. It knows
// nothing of what a job is.
//
// A [Coordinator] publishes each job to a JetStream work queue, from which
// [Worker] slots pull. A worker claims a job from the coordinator before it starts,
// holds it by its heartbeats, and hands the result in. The coordinator thus knows
// who runs what: it queues a silent worker's jobs again, has a failure checked by
// another worker, and sets aside a worker whose failures others refute.
//
// A result is let go only once the next place holds it. It ends in the
// coordinator's [Inbox]. While the coordinator is away it waits in a file beside the
// worker's secret, and also in a stream if the server is an existing one. Nothing else
// needs to last, so the embedded server keeps everything in memory.
//
// One [Secret] names the streams, seals every message, and on the embedded
// server also proves both ends of a TLS connection.
package cluster

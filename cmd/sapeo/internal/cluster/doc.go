// Package cluster hands jobs to workers on other machines through NATS
// JetStream. It knows nothing of what a job is.
//
// A [Coordinator] publishes each job to a work queue, from which [Worker] slots
// pull. JetStream's acknowledgements, heartbeats and redelivery see to faults.
// Results go to a second stream and stay there until the work has ended, so a
// coordinator that starts again finds them.
//
// One [Secret] names the streams, seals every message, and on the embedded
// server also proves both ends of a TLS connection.
package cluster

package cluster

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"
)

// protocol changes when coordinators and workers of two releases can no longer
// work together. The names and the sealing of the manifest must never change.
const protocol = 2

// manifest tells workers what they join.
type manifest struct {
	Protocol int             `json:"protocol"`
	AckWait  time.Duration   `json:"ack_wait"`
	Owner    string          `json:"owner"`
	Work     json.RawMessage `json:"work"`
}

// edition tells the successive manifests of one secret apart, as when a study file
// is edited between runs.
func (m manifest) edition() string { return keyOf(m.Owner, m.Work) }

// keyOf names a job.
func keyOf(owner string, job json.RawMessage) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(append([]byte(owner+"\n"), job...)))
}

// The kinds of message. Streams store the first two, and the others are calls from
// a worker, which the coordinator answers with a reply.
const (
	jobs    = "jobs"
	results = "results"
	beats   = "beats"
	claims  = "claims"
	parts   = "parts"
)

// nudges is the subject on which a coordinator asks for heartbeats at once.
const nudges = "nudges"

// order is a job in the queue.
type order struct {
	Edition string          `json:"edition"`
	Job     json.RawMessage `json:"job"`
}

// identity is a worker's. Only the ID is sure to be unique.
type identity struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Edition string `json:"edition"`
}

// Result answers a job with a value, a failure, or both. One without a job is an
// objection: its value is what the worker's [Service.Audit] has found.
type Result struct {
	Owner   string          `json:"owner"`
	Job     json.RawMessage `json:"job,omitempty"`
	Value   json.RawMessage `json:"value,omitempty"`
	Failure string          `json:"failure,omitempty"`
	Worker  identity        `json:"worker"`
}

func (r Result) key() string { return keyOf(r.Owner, r.Job) }

// name differs between the results that several workers give for one job.
func (r Result) name() string { return r.key() + "-" + r.Worker.ID }

// beat is a worker's heartbeat. It has no slots once it leaves.
type beat struct {
	Worker identity `json:"worker"`
	Slots  int      `json:"slots"`
	// Held has the keys of the jobs in hand.
	Held []string `json:"held,omitempty"`
	// Offer is sent to a coordinator that does not know the worker yet.
	Offer json.RawMessage `json:"offer,omitempty"`
}

// claim asks whether a worker is to run the job that it has pulled.
type claim struct {
	Worker identity `json:"worker"`
	Key    string   `json:"key"`
	// Release hands the job back instead, through no fault of the job.
	Release bool `json:"release,omitempty"`
}

// part is a piece of a sealed result, which may exceed the server's max_payload.
type part struct {
	Upload string `json:"upload"`
	Bytes  []byte `json:"bytes"`
	Last   bool   `json:"last"`
}

// instruction is what a reply tells a worker to do.
type instruction string

const (
	proceed   instruction = "proceed"
	leaveJob  instruction = "leave the job to another"
	dropJob   instruction = "drop the job"
	introduce instruction = "send an offer"
	refused   instruction = "refused"
	setAside  instruction = "set aside"
	windUp    instruction = "finish the jobs in hand"
	goHome    instruction = "the work has ended"
)

type reply struct {
	Instruction instruction `json:"instruction"`
	Reason      string      `json:"reason,omitempty"`
	// Cancel has the keys of jobs in hand whose results are no longer wanted.
	Cancel []string `json:"cancel,omitempty"`
}

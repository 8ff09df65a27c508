package cluster

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// configured starts a server from the text of a configuration file.
func configured(t *testing.T, text string) *server.Server {
	path := filepath.Join(t.TempDir(), "nats.conf")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	options, err := server.ProcessConfigFile(path)
	require.NoError(t, err)
	return startExternal(t, options)
}

func endpointOf(t *testing.T, text string) Endpoint {
	return Endpoint{URL: configured(t, text).ClientURL()}
}

// doAll has the jobs from first up to end answered at once, and forgets them.
func doAll(t *testing.T, c *Coordinator, first, end int, answer string) {
	var all sync.WaitGroup
	for job := first; job < end; job++ {
		all.Go(func() {
			assert.Equal(t, answer, do(t, c, job))
			c.Forget(job)
		})
	}
	all.Wait()
}

func assertWorks(t *testing.T, endpoint Endpoint) {
	c := start(t, configFor(t, endpoint))
	end := serve(t, c, 4, answering("done"))
	doAll(t, c, 0, 20, "done")
	require.NoError(t, c.Finish())
	assert.ErrorIs(t, end(), ErrEnded)
}

func account(limits string) string {
	return "jetstream {}\nno_auth_user: me\naccounts { A { users: [{user: me}], jetstream {" + limits + "} } }"
}

func TestServersWithLimits(t *testing.T) {
	for name, text := range map[string]string{
		"max_request_batch":  "jetstream { limits { max_request_batch: 1000 } }",
		"one at a time":      "jetstream { limits { max_request_batch: 1, max_ack_pending: 1, duplicate_window: 1s } }",
		"max_bytes_required": account("max_bytes_required: true"),
		"a small account":    account("max_bytes_required: true, max_file: 1MB, max_mem: 0, max_streams: 2, max_consumers: 1"),
		"small streams":      account("max_bytes_required: true, disk_max_stream_bytes: 64KB"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assertWorks(t, endpointOf(t, text))
		})
	}
	_, err := Start(t.Context(), configFor(t, endpointOf(t, "jetstream { max_file_store: 100 }")))
	assert.ErrorContains(t, err, "insufficient storage")
}

func TestASmallStoreServesMoreThanItHolds(t *testing.T) {
	t.Parallel()
	const count, slots = 150, 20
	config, answer := configFor(t, endpointOf(t, "jetstream { max_file_store: 64KB }")), strings.Repeat("log ", 1000)
	first := start(t, config)
	var calls atomic.Int32
	away := make(chan struct{})
	serve(t, first, slots, func(context.Context, json.RawMessage) (any, error) {
		switch n := calls.Add(1); {
		case n == slots:
			closeAndSettle(first)
			close(away)
		case n < slots:
			<-away
		}
		return answer, nil
	})
	for job := range count {
		go func() { _ = failureOf(t, first, job) }()
	}
	require.Eventually(t, func() bool {
		unsent, _ := filepath.Glob(filepath.Join(config.Dir, unsentPrefix+"*"))
		return len(unsent) > 0
	}, time.Minute, 10*time.Millisecond, "the server fills up while the coordinator is away")

	second := start(t, config)
	doAll(t, second, 0, count, answer)
	assert.EqualValues(t, count, calls.Load())
	awaitStored(t, config.Endpoint, second.link, results, 0)
}

func TestPermissions(t *testing.T) {
	listed, subscribed, _ := strings.Cut(permissions, "subscribe")
	subjects := func(text string) []string {
		words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == ',' })
		return slices.DeleteFunc(words, func(word string) bool { return !strings.HasSuffix(word, ">") })
	}
	serverFor := func(t *testing.T, publish, subscribe []string) Endpoint {
		allowed, err := json.Marshal(map[string][]string{"publish": publish, "subscribe": subscribe})
		require.NoError(t, err)
		allowed = []byte(strings.ReplaceAll(string(allowed), `\u003e`, ">"))
		return endpointOf(t, fmt.Sprintf("jetstream {}\nno_auth_user: me\nauthorization { users: [{user: me, permissions: %s}] }", allowed))
	}
	publish, subscribe := subjects(listed), subjects(subscribed)
	assertWorks(t, serverFor(t, publish, subscribe))

	for i, subject := range slices.Concat(publish, subscribe) {
		t.Run(fmt.Sprint("without ", subject), func(t *testing.T) {
			t.Parallel()
			rest := slices.Delete(slices.Concat(publish, subscribe), i, i+1)
			split := len(publish)
			if i < split {
				split--
			}
			c, err := Start(t.Context(), configFor(t, serverFor(t, rest[:split], rest[split:])))
			if err == nil {
				t.Cleanup(c.Close)
				end, failed := serve(t, c, 1, answering("")), make(chan error, 2)
				go func() { failed <- end() }()
				go func() {
					if err := failureOf(t, c, "job"); err != nil {
						failed <- err
					}
				}()
				err = <-failed
			}
			assert.ErrorContains(t, err, "Permissions Violation")
			assert.ErrorContains(t, err, `"`+strings.TrimSuffix(subject, ">"))
			assert.ErrorAs(t, err, new(SetupError))
		})
	}
}

// certificate writes one that is its own authority, for loopback.
func certificate(t *testing.T) (certificateFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.ParseIP(loopback)}, IsCA: true, BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	write := func(kind string, content []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	return write("CERTIFICATE", signed), write("PRIVATE KEY", key)
}

func TestTLS(t *testing.T) {
	serverCertificate, serverKey := certificate(t)
	clientCertificate, clientKey := certificate(t)
	for _, settings := range []string{"verify: true", "handshake_first: true", "verify: true, handshake_first: true"} {
		t.Run(settings, func(t *testing.T) {
			endpoint := endpointOf(t, fmt.Sprintf("jetstream {}\ntls { cert_file: %q, key_file: %q, ca_file: %q, timeout: 0.5, %s }",
				serverCertificate, serverKey, clientCertificate, settings))
			assertRefused := func(cure string) {
				_, err := Start(t.Context(), configFor(t, endpoint))
				assert.ErrorContains(t, err, cure)
				assert.ErrorAs(t, err, new(SetupError))
			}
			assertRefused("NATS_CA")
			t.Setenv("NATS_CA", serverCertificate)
			if strings.Contains(settings, "verify") {
				assertRefused("NATS_CERT")
				t.Setenv("NATS_CERT", clientCertificate)
				t.Setenv("NATS_KEY", clientKey)
			}
			assertWorks(t, endpoint)
		})
	}
}

// clusterOfThree returns servers that have elected a leader.
func clusterOfThree(t *testing.T) (servers []*server.Server) {
	// JetStream wants a route in each configuration, so the first is its own.
	listener, err := net.Listen("tcp", loopback+":0")
	require.NoError(t, err)
	seed := listener.Addr().String()
	require.NoError(t, listener.Close())
	for i, address := range []string{seed, loopback + ":-1", loopback + ":-1"} {
		servers = append(servers, configured(t, fmt.Sprintf(
			"server_name: s%d\njetstream {}\ncluster { name: three, listen: %q, routes: [%q] }", i, address, "nats://"+seed)))
	}
	require.Eventually(t, func() bool {
		return slices.ContainsFunc(servers, func(s *server.Server) bool { return len(s.JetStreamClusterPeers()) == 3 })
	}, time.Minute, 10*time.Millisecond)
	return servers
}

func TestTheWorkOutlivesOneServerOfThree(t *testing.T) {
	t.Parallel()
	servers := clusterOfThree(t)
	var urls []string
	for _, s := range servers {
		urls = append(urls, s.ClientURL())
	}
	config := configFor(t, Endpoint{URL: strings.Join(urls, ",")})
	first := start(t, config)
	end := serve(t, first, 4, answering("done"))
	doAll(t, first, 0, 20, "done")

	leader := awaitStored(t, config.Endpoint, first.link, jobs, 0).CachedInfo().Cluster.Leader
	servers[slices.IndexFunc(servers, func(s *server.Server) bool { return s.Name() == leader })].Shutdown()
	doAll(t, first, 20, 40, "done")
	first.Close()

	second := start(t, config)
	doAll(t, second, 40, 60, "done")
	require.NoError(t, second.Finish())
	assert.ErrorIs(t, end(), ErrEnded)
	assertWorks(t, config.Endpoint)
}

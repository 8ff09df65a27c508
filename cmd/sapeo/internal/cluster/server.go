package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const loopback = "127.0.0.1"

// splitAddress reads "host:port", ":port" or "port". No host means loopback.
func splitAddress(address string) (host string, port int, err error) {
	full := address
	if !strings.Contains(full, ":") {
		full = ":" + full
	}
	host, digits, err := net.SplitHostPort(full)
	number, badPort := strconv.ParseUint(digits, 10, 16)
	if err != nil || badPort != nil {
		return "", 0, fmt.Errorf("%q is not an address such as :4222 or 0.0.0.0:4222", address)
	}
	return cmp.Or(host, loopback), int(number), nil
}

// freePort finds out why a port cannot be had, which the server would only log.
// For port 0 it prefers the one of last time, where workers may be waiting.
func (s state) freePort(host string, port int) (int, error) {
	listen := func(port string) (net.Listener, error) { return net.Listen("tcp", net.JoinHostPort(host, port)) }
	wanted := strconv.Itoa(port)
	if last, err := os.ReadFile(s.path("port")); port == 0 && err == nil {
		wanted = string(last)
	}
	listener, err := listen(wanted)
	if err != nil && port == 0 {
		listener, err = listen("0")
	}
	if err != nil {
		return 0, err
	}
	port = listener.Addr().(*net.TCPAddr).Port
	return port, errors.Join(listener.Close(), os.WriteFile(s.path("port"), []byte(strconv.Itoa(port)), 0o600))
}

// startServer returns a running server and the address at which workers find it.
func (s state) startServer(address string, secret *Secret) (*server.Server, string, error) {
	host, port, err := splitAddress(address)
	if err == nil {
		port, err = s.freePort(host, port)
	}
	if err != nil {
		return nil, "", SetupError{err}
	}
	encryption, err := secret.serverTLS()
	if err != nil {
		return nil, "", err
	}
	// JetStream insists on a folder at its start, even for streams in memory. The
	// coordinator's own may be on a network disk, which JetStream does not support.
	unused, err := os.MkdirTemp("", "sapeo-")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(unused)
	embedded, err := server.NewServer(&server.Options{
		Host: host, Port: port, NoSigs: true, NoLog: true,
		// A thousand workers may shake hands in the same moment.
		Authorization: secret.token(), TLSConfig: encryption, TLSTimeout: 20, AuthTimeout: 20,
		JetStream: true, StoreDir: unused,
	})
	if err != nil {
		return nil, "", err
	}
	embedded.Start()
	if !embedded.ReadyForConnections(10 * time.Second) {
		embedded.Shutdown()
		return nil, "", fmt.Errorf("the server did not start on %s", address)
	}
	if net.ParseIP(host).IsUnspecified() {
		name, _ := os.Hostname()
		host = cmp.Or(name, host)
	}
	return embedded, net.JoinHostPort(host, strconv.Itoa(port)), nil
}

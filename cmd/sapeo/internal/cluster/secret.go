package cluster

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
)

const secretBytes = 32

// Secret is shared by a coordinator and its workers. Each key is derived from
// it for one purpose, and it never travels itself.
type Secret struct {
	path  string
	bytes [secretBytes]byte
	box   cipher.AEAD
	// label keeps secrets apart on a server, and means nothing to others there.
	label string
}

// ReadSecret refuses a file that others than its owner can reach.
func ReadSecret(path string) (*Secret, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("others can read or change the secret %s; restrict it with chmod 600", path)
	}
	return parseSecret(path)
}

func parseSecret(path string) (*Secret, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := &Secret{path: path}
	decoded, err := hex.DecodeString(strings.TrimSpace(string(text)))
	if err != nil || len(decoded) != len(s.bytes) {
		return nil, fmt.Errorf("%s does not hold a secret; copy the coordinator's file", path)
	}
	copy(s.bytes[:], decoded)
	s.label = fmt.Sprintf("%.12x", s.derive("label streams"))
	block, err := aes.NewCipher(s.derive("messages"))
	if err != nil {
		return nil, err
	}
	s.box, err = cipher.NewGCMWithRandomNonce(block)
	return s, err
}

func (s *Secret) derive(purpose string) []byte {
	mac := hmac.New(sha256.New, s.bytes[:])
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

func (s *Secret) token() string { return hex.EncodeToString(s.derive("token")) }

// seal encrypts a message, which only opens again in the same context. So it
// cannot be forged, or passed off as the answer to another job.
func (s *Secret) seal(context string, message any) ([]byte, error) {
	text, err := json.Marshal(message)
	return s.box.Seal(nil, nil, text, []byte(context)), err
}

func (s *Secret) open(context string, sealed []byte, message any) error {
	text, err := s.box.Open(nil, nil, sealed, []byte(context))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}

func (s *Secret) serverKey() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(s.derive("server")) }

func (s *Secret) serverTLS() (*tls.Config, error) {
	key, blank := s.serverKey(), new(x509.Certificate)
	certificate, err := x509.CreateCertificate(rand.Reader, blank, blank, key.Public(), key)
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
	}, err
}

var errWrongSecret = errors.New("the server belongs to another secret; copy the coordinator's file again")

// clientTLS trusts one key instead of a certificate authority. The token is
// thus shown only to a server that has proved it knows the secret.
func (s *Secret) clientTLS() *tls.Config {
	expected := s.serverKey().Public().(ed25519.PublicKey)
	return &tls.Config{
		MinVersion:         tls.VersionTLS13,
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if !expected.Equal(state.PeerCertificates[0].PublicKey) {
				return errWrongSecret
			}
			return nil
		},
	}
}

// endedPath is a file that spares a worker who comes late, and shares the
// coordinator's disk, the wait for a server that has gone for good.
func (s *Secret) endedPath() string { return s.path + ".ended" }

func (s *Secret) ended() bool {
	_, err := os.Stat(s.endedPath())
	return err == nil
}

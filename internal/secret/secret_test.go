package secret

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func maskCommand(command []string, environment ...string) []string {
	return NewMasker(command, environment, []string{"key", "aes256gcm"}).Command(command)
}

func TestSecretsOfACommand(t *testing.T) {
	for command, want := range map[string]string{
		"sim|--api-key|sk-123|--n|3":                    "sim|--api-key|***|--n|3",
		"sim|--verbose|--apiKey=abc":                    "sim|--verbose|--apiKey=***",
		"sim|--password|correct horse|-x":               "sim|--password|***|-x",
		"sim|--db-password=1234|--n|123456":             "sim|--db-password=***|--n|123456",
		"sim|--token|hunter2|--key|9f86d081":            "sim|--token|***|--key|***",
		"env|PGPASSWORD=pw|OPENAI_KEY=a1b2c3|sim":       "env|PGPASSWORD=***|OPENAI_KEY=***|sim",
		"sim|postgres://ann:p@ss@db:5432/x":             "sim|postgres://ann:***@db:5432/x",
		"curl|https://h/run?x={x}&access_token=ab&y=2":  "curl|https://h/run?x={x}&access_token=***&y=2",
		"curl|-H|Authorization: Bearer abc.def":         "curl|-H|Authorization: Bearer ***",
		"curl|-H|X-API-Key: letters|-u|ann:pw":          "curl|-H|X-API-Key: ***|-u|ann:***",
		`sim|{"client_secret": "a b", "n": {n}}`:        `sim|{"client_secret": "***", "n": {n}}`,
		"sh|-c|API_TOKEN=abc sim -v --secret 'a b' {x}": "sh|-c|API_TOKEN=*** sim -v --secret '***' {x}",
		"sim|--token|8675309001|--license|X7K2P-99QRT":  "sim|--token|***|--license|***",
		"sim|https://0123456789abcdef0123@host/repo":    "sim|https://***@host/repo",
		"env|SSHPASS=pw|SLURM_JWT=abc|sim|--creds|ab":   "env|SSHPASS=***|SLURM_JWT=***|sim|--creds|***",
		"sim|--bearer|abc|--password|$ecret":            "sim|--bearer|***|--password|***",
		"sim|https://hooks.slack.com/services/T1/B2/c3": "sim|https://hooks.slack.com/services/***",
		"sim|ghp_" + strings.Repeat("a1", 18):           "sim|***",
	} {
		masked := maskCommand(strings.Split(command, "|"))
		assert.Equal(t, want, strings.Join(masked, "|"))
		assert.Equal(t, masked, maskCommand(masked), "masking again changes nothing")
	}
}

func TestOrdinaryArgumentsStay(t *testing.T) {
	for _, command := range []string{
		"sim --max-tokens 100 --max-token=100000 --tokenizer gpt2-xl --eos-token endoftext --token 50256",
		"sim --key {key} --api-key {key} key={key} --key width --sort-key run2024a --metric-key val_f1_score --key aes256gcm",
		"sim --pass 2 --pass forward --passes 3 --bypass filter1a --keyframes a1b2c3 --monkey a1b2c3 --author ann2024x",
		"sim --token-file token.txt --key ./id_rsa --private-key client.pem --credentials /etc/sim/login --secret-name prod",
		"sim --no-password input.dat --password --verbose --use-auth-token true --api-key $API_KEY",
		"docker run -u 1000:1000 sim http://host:8080/a@b git@host:repo python -u sim.py task-0123456789abcdef01",
	} {
		environment := []string{"PWD=/tmp123", "OLDPWD=/etc/sim", "TOKENIZERS_PARALLELISM=true", "SSH_AUTH_SOCK=/etc/sim/login", "MAX_TOKENS=100000"}
		for _, arguments := range [][]string{strings.Fields(command), {"sh", "-c", command}} {
			assert.Equal(t, arguments, maskCommand(arguments, environment...))
		}
	}
}

func TestSecretsOfAText(t *testing.T) {
	m := NewMasker([]string{"sim", "--api-key", "sk-123"}, []string{
		"HF_TOKEN=plainwords", "DB_PASS=it's \"mine\"", "STORE=redis://:r3d1s@db", "SIGNING_KEY=line one\nline two", "PASSWORD=test",
	}, []string{"key"})
	for text, want := range map[string]string{
		"+ sim sk-123 xplainwordsx r3d1s":             "+ sim *** x***x ***",
		`+ login 'it'\''s "mine"' it%27s+%22mine%22`:  "+ login '***' ***",
		"  line one\n  line two":                      "  ***\n  ***",
		"test is the latest":                          "*** is the latest",
		"+ export MY_SECRET=zebras\n+ send zebras":    "+ export MY_SECRET=***\n+ send ***",
		"Command '['x', '--password', 'abc']' failed": "Command '['x', '--password', '***']' failed",
	} {
		assert.Equal(t, want, m.Text(text))
	}
	for _, text := range []string{
		"SyntaxError: Unexpected token: function", "KeyError: 'a1b2c3'", "password: authentication failed",
		`input:   {"key": "a1b2c3", "token": 0.123456789}`, "pass = 1.234567e-05",
	} {
		assert.Equal(t, text, m.Text(text))
	}
}

func TestOnlyARotatedSecretIsNoChange(t *testing.T) {
	first := strings.Fields("sim --api-key sk-123 --steps 100 t0k3n-one")
	stored := maskCommand(first, "SIM_TOKEN=t0k3n-one")
	assert.Equal(t, strings.Fields("sim --api-key *** --steps 100 ***"), stored)
	for command, same := range map[string]bool{
		"sim --api-key sk-123 --steps 100 t0k3n-one":    true,
		"sim --api-key sk-456 --steps 100 t0k3n-two":    true,
		"sim --api-key sk-123 --steps 200 t0k3n-one":    false,
		"sim --api-key sk-123 --steps 100 t0k3n-one -v": false,
	} {
		now := strings.Fields(command)
		assert.Equal(t, same, NewMasker(now, nil, nil).SameCommand(stored, now), command)
	}
	assert.True(t, Masker{}.SameCommand(first, strings.Fields("sim --api-key sk-456 --steps 100 t0k3n-one")), "stored unmasked")
}

func FuzzMask(f *testing.F) {
	f.Add("-u", "a:b --token='x' Key: \"y\" ://a:b@c")
	f.Fuzz(func(t *testing.T, first, second string) {
		command := []string{first, second}
		m := NewMasker(command, []string{first}, nil)
		assert.True(t, m.SameCommand(command, command))
	})
}

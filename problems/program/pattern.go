package program

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
)

// overlap is the length up to which a match is found wherever it lies in a long text.
const overlap = maxLine / 4

// compilePattern lets ^ and $ match at each line.
func compilePattern(pattern string) (*regexp.Regexp, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf(`%w; write it in single quotes and without look-arounds, as in 'gain\s*=\s*(\S+)'`, err)
	}
	switch groups := outerGroups(tree); {
	case groups == 0:
		return nil, errors.New(`it has no group; put the number in brackets, as in 'gain\s*=\s*(\S+)'`)
	case groups > 1:
		return nil, fmt.Errorf("it has %d groups; keep the one around the number, and write the others as (?:...)", groups)
	}
	return regexp.Compile("(?m)" + pattern)
}

// outerGroups counts the groups that lie in no other.
func outerGroups(tree *syntax.Regexp) (count int) {
	if tree.Op == syntax.OpCapture {
		return 1
	}
	for _, branch := range tree.Sub {
		count += outerGroups(branch)
	}
	return count
}

// matcher finds a pattern in the text that is written to it, in bounded memory.
type matcher struct {
	pattern *regexp.Regexp
	// wanted is how many of the first groups are kept.
	wanted int

	groups []string
	count  int
	// The last match: its group, all of it, and the line where its group starts.
	group, whole string
	line         int

	text   []byte // not yet searched
	passed int    // lines before text
}

func (m *matcher) Write(p []byte) (int, error) {
	m.text = append(m.text, p...)
	if len(m.text) > maxLine+overlap {
		m.search(overlap)
	}
	return len(p), nil
}

// search takes the matches, but for those in the last spared bytes, which may be incomplete.
func (m *matcher) search(spared int) {
	text := bytes.ReplaceAll(m.text, []byte("\r\n"), []byte("\n"))
	if bytes.IndexByte(text, '\x1b') >= 0 {
		text = escapes.ReplaceAll(text, nil)
	}
	cut := max(len(text)-spared, 0)
	if start := bytes.LastIndexByte(text[:cut], '\n') + 1; spared > 0 && cut-start < overlap {
		cut = start
	}
	var last []int
	for _, at := range m.pattern.FindAllSubmatchIndex(text, -1) {
		if at[0] >= cut {
			break
		}
		if at[2] < 0 {
			continue
		}
		last = at
		m.count++
		if len(m.groups) < m.wanted {
			m.groups = append(m.groups, string(text[at[2]:at[3]]))
		}
	}
	if last != nil {
		m.group, m.whole = string(text[last[2]:last[3]]), string(text[last[0]:last[1]])
		m.line = m.passed + countLines(text[:last[2]]) + 1
		cut = max(cut, last[1])
	}
	m.passed += countLines(text[:cut])
	m.text = append(m.text[:0], text[cut:]...)
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// fields returns the text of an output's numbers. Residuals are a list in the last
// match, or have a match each.
func (m *matcher) fields(residuals int) ([]string, error) {
	switch items := listed(m.group, 0); {
	case m.count == 0:
		return nil, errors.New("nothing matches")
	case residuals == 0:
		return []string{single(m.group)}, nil
	case len(items) == residuals:
		return items, nil
	case m.count != residuals:
		return nil, fmt.Errorf("want %d residuals, in one match or in a match each, but got %d match(es), the last with %d number(s), of", residuals, m.count, len(items))
	}
	fields := make([]string, residuals)
	for i, group := range m.groups {
		fields[i] = single(group)
	}
	return fields, nil
}

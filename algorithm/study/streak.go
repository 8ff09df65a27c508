package study

// How many failures in a row a run accepts before its first success, and at the
// least after it. A search along the edge of a failing region can fail 25 times
// in a row with nothing broken.
const patience, laterPatience = 10, 30

// streak tells a problem that has broken, as when a licence server goes down, from
// one that fails in places.
type streak struct {
	workers   int
	length    int // of the present streak of failures
	longest   int // of those that a success ended
	succeeded bool
}

func (s *streak) add(failed bool) {
	if failed {
		s.length++
	} else {
		s.length, s.longest, s.succeeded = 0, max(s.longest, s.length), true
	}
}

// tooLong allows for the streaks that this problem has recovered from, and for the
// points that other workers got before the failures were known.
func (s *streak) tooLong() bool {
	if !s.succeeded {
		return s.length >= patience
	}
	return s.length >= laterPatience+2*s.longest+max(s.workers-1, 0)
}

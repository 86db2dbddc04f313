package tree

import "github.com/deskhost/deskhost/plugins/internal/linux/atspi"

// A step is some questions of a batch, and what to do once they are all answered.
type step struct {
	q       *atspi.Batch
	waiting int
	next    func()
}

func (w *walker) newStep() *step { return &step{q: w.q} }

// ask is atspi.Ask that the step waits for.
func ask[T any](s *step, path string, question atspi.Question[T], answer func(T)) {
	s.waiting++
	atspi.Try(s.q, path, question, func(v T, ok bool) {
		if ok {
			answer(v)
		}
		s.waiting--
		if next := s.next; s.waiting == 0 && next != nil {
			s.next = nil
			next()
		}
	})
}

// then runs next once all that was asked is answered.
func (s *step) then(next func()) {
	if s.waiting == 0 {
		next()
	} else {
		s.next = next
	}
}

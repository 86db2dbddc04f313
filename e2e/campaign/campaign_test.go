package campaign

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

var (
	actions  = flag.Int("actions", 105, "how many actions, over all toolkits")
	desktops = flag.Int("desktops", 2, "how many desktops at once")
	seed     = flag.Uint64("seed", 1, "seeds the actions and the disturbances")
	round    = flag.Int("round", -1, "run only this round, for as many steps as -actions says")
	odds     = flag.Int("odds", 10, "one action in so many meets a freeze, and as many a dialog")
	busy     = flag.Int("busy", 0, "how many cores to keep busy meanwhile")
)

const (
	longestRound    = 100 // steps on one desktop, which bounds the time to reproduce one
	mostFalseErrors = 0.005
	// tooManyByChance is the limit of a run that is too short to show that rate.
	tooManyByChance = 3
	// lateEffect is how long input that was sent, and not said to be verified, may take to show.
	lateEffect = 10 * time.Second
)

func TestCampaign(t *testing.T) {
	if *actions < 1 || *desktops < 1 || *odds < 2 {
		t.Fatal("-actions and -desktops must be 1 or more, and -odds 2 or more")
	}
	for range *busy {
		go func() {
			for t.Context().Err() == nil { //nolint:revive // the loop is the load
			}
		}()
	}
	first, rounds := *round, 1
	if *round < 0 {
		first, rounds = 0, len(toolkits)*int(math.Ceil(float64(*actions)/float64(longestRound*len(toolkits))))
	}
	results := &tally{counts: map[string]map[verdict]int{}, spent: map[string]time.Duration{}}
	slots := make(chan struct{}, *desktops)
	var running sync.WaitGroup
	for i := range min(rounds, *actions) {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			kit, steps := toolkits[(first+i)%len(toolkits)], (*actions+rounds-1-i)/rounds
			t.Run(fmt.Sprintf("%s/%d", kit.name, first+i), func(t *testing.T) { play(t, kit, first+i, steps, results) })
		})
	}
	running.Wait()
	t.Logf("seed %d\n%s", *seed, results)
	count, total := results.total(falseError), results.total(verdicts...)
	if float64(count) >= max(mostFalseErrors*float64(total), tooManyByChance) {
		t.Errorf("%d false errors in %d actions are too many", count, total)
	}
}

func play(t *testing.T, kit toolkit, round, steps int, results *tally) {
	f := kit.start(t)
	var reply hosttest.Result
	defer func() {
		if t.Failed() {
			t.Logf("the last reply:\n%s\nthe tools see:\n%s", reply.Text, f.Try(t, "ui_detection", nil).Text)
		}
	}()
	for i, s := range plan(kit, *seed, round, steps, *odds) {
		began := time.Now()
		before := f.rest(t)
		if s.disturbance.op != "" {
			f.ask(s.disturbance)
		}
		reply = f.Try(t, s.tool, s.args)
		after := f.rest(t)
		// What is called verified must hold at once. An error gets a moment, to show what it let through.
		switch want := s.expected(before); {
		case reply.IsError && !s.impossible:
			after = f.await(t, want, lateEffect/10)
		case !reply.IsError && !strings.Contains(reply.Text, "; verified"):
			after = f.await(t, want, lateEffect)
		}
		v := judge(s, before, after, reply)
		results.add(kit.name, v, time.Since(began))
		if v == falseError || v == wrongSuccess || v == hindered && testing.Verbose() {
			t.Logf("%s: %s %v, disturbed by %v\n%s\nthe form (-want +got):\n%s\nto repeat it: scripts/campaign -seed %d -odds %d -round %d -actions %d",
				v, s.tool, s.args, s.disturbance, reply.Text, cmp.Diff(s.expected(before), after), *seed, *odds, round, i+1)
		}
		if v == falseError {
			t.Logf("the tools see:\n%s", f.Try(t, "ui_detection", nil).Text)
		}
		if v == wrongSuccess {
			t.Fail()
		}
		if s.disturbance.op != "" {
			f.recover(t, s)
		}
	}
}

// rest is the form's state once its disturbance is over.
func (f form) rest(t *testing.T) (s state) {
	poll.Until(t, "the end of the disturbance", func() bool {
		s = f.ask(request{op: "state"})
		return s["pending"] == "false"
	})
	return s
}

func (f form) await(t *testing.T, want state, limit time.Duration) state {
	for end := time.Now().Add(limit); ; time.Sleep(50 * time.Millisecond) {
		if s := f.rest(t); maps.Equal(s, want) || time.Now().After(end) {
			return s
		}
	}
}

// recover closes the dialog, and a list or a cell's editor that the step had to leave open.
func (f form) recover(t *testing.T, s step) {
	if s.disturbance.op == "dialog" {
		f.ask(request{op: "dismiss"})
		f.Call(t, "wait_for", map[string]any{"window": "Notice", "gone": true, "timeout_ms": lateEffect.Milliseconds()})
	}
	f.Call(t, "press_keys", map[string]any{"keys": "Escape"})
}

// A tally counts verdicts by toolkit.
type tally struct {
	mu     sync.Mutex
	counts map[string]map[verdict]int
	spent  map[string]time.Duration
}

func (t *tally) add(kit string, v verdict, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts[kit] == nil {
		t.counts[kit] = map[verdict]int{}
	}
	t.counts[kit][v]++
	t.spent[kit] += took
}

func (t *tally) total(of ...verdict) (sum int) {
	for _, counts := range t.counts {
		for _, v := range of {
			sum += counts[v]
		}
	}
	return sum
}

func (t *tally) String() string {
	var table strings.Builder
	for _, kit := range toolkits {
		fmt.Fprintf(&table, "%-9s", kit.name)
		steps := 0
		for _, v := range verdicts {
			steps += t.counts[kit.name][v]
			fmt.Fprintf(&table, "%5d %s,", t.counts[kit.name][v], v)
		}
		fmt.Fprintf(&table, " %.1f s each\n", t.spent[kit.name].Seconds()/float64(max(steps, 1)))
	}
	fmt.Fprintf(&table, "%d actions: %d wrong successes, %d false errors", t.total(verdicts...), t.total(wrongSuccess), t.total(falseError))
	return table.String()
}

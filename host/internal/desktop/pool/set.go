package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/process"
)

// ErrUnknown is wrapped by the error for a name that no desktop block has.
var ErrUnknown = errors.New("unknown desktop")

// Set is a pool for each desktop block.
type Set struct {
	sourceOf func(config.Desktop) (Source, error)
	log      hclog.Logger

	mu     sync.Mutex       // taken before a pool's
	blocks []config.Desktop // the first is the default
	pools  map[string]*Pool // also of blocks that are gone, whose leases may go on
	closed bool
}

// NewSet starts the pools of one or more blocks. sourceOf starts nothing.
func NewSet(blocks []config.Desktop, sourceOf func(config.Desktop) (Source, error), log hclog.Logger) (*Set, error) {
	s := &Set{sourceOf: sourceOf, log: log, pools: map[string]*Pool{}}
	apply, err := s.Plan(blocks)
	if err != nil {
		return nil, err
	}
	apply()
	return s, nil
}

// Plan checks new blocks. apply puts them in force, ends no lease, and returns a line for each change.
func (s *Set) Plan(blocks []config.Desktop) (apply func() []string, err error) {
	before := s.Blocks()
	sources := map[string]*Source{} // of the blocks whose desktops will differ
	var report []string
	for _, block := range blocks {
		old, known := find(before, block.Name)
		if !known || !sameDesktops(old, block) {
			source, err := s.sourceOf(block)
			if err != nil {
				return nil, err
			}
			sources[block.Name] = &source
		}
		if !known {
			report = append(report, fmt.Sprintf("added desktop %q", block.Name))
		} else if !reflect.DeepEqual(old, block) {
			report = append(report, fmt.Sprintf("changed desktop %q; sessions keep the desktops that they have", block.Name))
		}
	}
	for _, old := range before {
		if _, stays := find(blocks, old.Name); !stays {
			report = append(report, fmt.Sprintf("removed desktop %q; sessions keep the desktops that they have", old.Name))
		}
	}
	if len(before) > 0 && before[0].Name != blocks[0].Name {
		report = append(report, fmt.Sprintf("the default desktop is now %q", blocks[0].Name))
	}
	return func() []string {
		s.apply(blocks, sources)
		return report
	}, nil
}

func find(blocks []config.Desktop, name string) (config.Desktop, bool) {
	if i := slices.IndexFunc(blocks, func(b config.Desktop) bool { return b.Name == name }); i >= 0 {
		return blocks[i], true
	}
	return config.Desktop{}, false
}

// sameDesktops reports whether two blocks differ at most in how their desktops are handed out.
func sameDesktops(a, b config.Desktop) bool {
	a.Max, a.Warm, a.AcquireTimeout, a.Persist = b.Max, b.Warm, b.AcquireTimeout, b.Persist
	return reflect.DeepEqual(a, b)
}

func (s *Set) apply(blocks []config.Desktop, sources map[string]*Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	s.blocks = blocks
	for name, p := range s.pools {
		if _, stays := find(blocks, name); !stays {
			p.retire()
		}
	}
	for _, block := range blocks {
		if s.pools[block.Name] == nil {
			s.pools[block.Name] = newPool(s.log.With("desktop", block.Name))
		}
		s.pools[block.Name].configure(block, sources[block.Name])
	}
}

// Blocks returns the blocks in force. The caller must not change them.
func (s *Set) Blocks() []config.Desktop {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.blocks
}

// Get returns the pool of the block with that name, or of the default for "".
func (s *Set) Get(name string) (*Pool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var names []string
	for _, block := range s.blocks {
		if name == "" || name == block.Name {
			return s.pools[block.Name], nil
		}
		names = append(names, block.Name)
	}
	return nil, fmt.Errorf("%w %.60q; the desktops are: %s", ErrUnknown, name, strings.Join(names, ", "))
}

// Lend does a job on a desktop of each block in turn, until it succeeds. Otherwise it returns the first failure.
func (s *Set) Lend(ctx context.Context, job func(process.Place) error) (first error) {
	for _, block := range s.Blocks() {
		p, err := s.Get(block.Name)
		if err == nil {
			err = p.Lend(ctx, job)
		}
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

// Stats adds the pools' counts up.
func (s *Set) Stats() (sum Stats) {
	for _, p := range s.all() {
		each := p.Stats()
		sum.Max, sum.InUse, sum.Warm, sum.Waiting = sum.Max+each.Max, sum.InUse+each.InUse, sum.Warm+each.Warm, sum.Waiting+each.Waiting
		sum.Granted, sum.Waited = sum.Granted+each.Granted, sum.Waited+each.Waited
	}
	return sum
}

func (s *Set) all() []*Pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.pools))
}

// Close closes every pool.
func (s *Set) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	var closing sync.WaitGroup
	for _, p := range s.all() {
		closing.Go(p.close)
	}
	closing.Wait()
}

package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/deskhost/deskhost/host/internal/access"
	"github.com/deskhost/deskhost/host/internal/router"
	"github.com/deskhost/deskhost/host/internal/session"
)

const (
	linkLife = 10 * time.Minute
	passLife = 24 * time.Hour
	// maxPasses bounds the browsers of one token, and the unused links. One more pushes out the oldest.
	maxPasses = 64
)

// rights say what a browser may see.
type rights struct {
	access.Identity
	operator bool // came by a link, and sees every token's sessions
	guard    *access.Guard
	open     bool // gave no proof, since the host asks for none
}

// shared reports whether the host has other tokens, whose business this browser must not learn.
func (r rights) shared() bool { return !r.operator && r.guard.Shared() }

func (r rights) sees(id session.ID) bool { return r.operator || id.Owner == r.Owner }

// caller is who the router takes the browser for.
func (r rights) caller() router.Caller {
	return router.Caller{Owner: r.name(), Operator: r.operator}
}

func (r rights) name() string {
	if r.operator {
		return "(operator)"
	}
	return r.Owner
}

// A pass is a secret that has been handed out: a signed-in browser's key, or a link's code.
type pass struct {
	rights
	link   bool
	digest [sha256.Size]byte
	life   context.Context
	end    context.CancelFunc
}

type passes struct {
	mu  sync.Mutex
	all []*pass // oldest first
}

func (p *passes) issue(r rights, link bool, life time.Duration) (secret string) {
	secret = rand.Text()
	fresh := &pass{rights: r, link: link, digest: sha256.Sum256([]byte(secret))}
	fresh.life, fresh.end = context.WithTimeout(cmp.Or(r.Valid, context.Background()), life)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all = append(slices.DeleteFunc(p.all, func(old *pass) bool { return old.life.Err() != nil }), fresh)
	alike := 0
	for _, old := range slices.Backward(p.all) {
		if old.link == link && old.operator == r.operator && old.Owner == r.Owner {
			if alike++; alike > maxPasses {
				old.end()
			}
		}
	}
	return secret
}

// find returns the pass with that secret, or nil. Finding a link uses it up.
func (p *passes) find(secret string, link bool) *pass {
	digest := sha256.Sum256([]byte(secret))
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, found := range p.all {
		if found.digest == digest && found.link == link && found.life.Err() == nil {
			if link {
				found.end()
			}
			return found
		}
	}
	return nil
}

func (p *passes) revoke(key string) {
	if found := p.find(key, false); found != nil {
		found.end()
	}
}

// Link returns an address that signs one browser in as the operator. Its code is in
// the fragment, which reaches neither a proxy's log nor a link preview.
func (c *Console) Link(baseURL string) string {
	return baseURL + "/console#code=" + c.passes.issue(rights{operator: true}, true, linkLife)
}

func (c *Console) signIn(w http.ResponseWriter, r *http.Request, guard *access.Guard) {
	var in struct{ Token, Code string }
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(helloTime))
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxHello)).Decode(&in) != nil {
		http.Error(w, `Send {"token": "..."} or {"code": "..."}.`, http.StatusBadRequest)
		return
	}
	var granted rights
	if in.Code != "" {
		link := c.passes.find(in.Code, true)
		if link == nil {
			http.Error(w, "This link has been used or has expired. Run “host console” for a new one.", http.StatusUnauthorized)
			return
		}
		granted = link.rights
	} else if who, ok := guard.Identify(in.Token); ok {
		granted = rights{Identity: who, guard: guard, open: in.Token == ""}
	} else {
		http.Error(w, "This is not one of the host’s tokens.", http.StatusUnauthorized)
		return
	}
	c.log.Info("signed in", "as", granted.name())
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{"key": c.passes.issue(granted, false, passLife)})
}

package main

import (
	"net/url"
	"slices"

	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/secret"
)

// openRecorder starts to record, if the configuration asks for it. It returns what ends that.
func (h *host) openRecorder() (stop func()) {
	if h.config.Record == nil {
		return func() {}
	}
	h.recorder = record.Start(*h.config.Record, h.router, h.sessions, h.secrets, h.log.Named("record"))
	h.log.Info("recording", "dir", h.config.Record.Dir)
	return h.recorder.Close
}

// secrets returns the values in the configuration, and in the plugins added since, that no recording may hold.
func (h *host) secrets() (all []secret.Secret) {
	all = append(slices.Clone(h.router.Hidden()), secret.Secret{Value: h.token()})
	for _, token := range h.latest.Load().Server.Tokens {
		all = append(all, secret.Secret{Value: token.Value})
	}
	if m := h.config.Model; m != nil {
		all = append(all, secret.InEnv(map[string]string{"api_key": m.APIKey})...) // a local server's may be a plain word
		all = append(all, secret.InEnv(m.Headers)...)
	}
	if u := h.config.UFO; u != nil {
		all = append(all, secret.InEnv(map[string]string{"token": u.Token})...)
	}
	for _, p := range h.catalog.Snapshot().Declared() {
		all = append(all, secret.InEnv(p.Env)...)
		if address, err := url.Parse(p.URL); err == nil && p.URL != "" {
			all = append(all, secret.InRequest(address, p.Headers)...)
		}
	}
	return all
}

package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// fault is a request that got no reply from the model. Its text never holds the key.
type fault struct {
	text      string
	status    int           // 0 if there was no response
	retryable bool          // another try may work
	hint      time.Duration // how long the server asks us to wait
}

func (f *fault) Error() string { return f.text }

// rejected reports whether err is a refusal of the request's content that mentions all the words.
func rejected(err error, words ...string) bool {
	return refusedWith(err, words, http.StatusBadRequest, http.StatusUnprocessableEntity)
}

// mentions is rejected, for a refusal of the request's address too.
func mentions(err error, words ...string) bool {
	return rejected(err, words...) || refusedWith(err, words, http.StatusNotFound)
}

func refusedWith(err error, words []string, statuses ...int) bool {
	f, ok := errors.AsType[*fault](err)
	isMissing := func(word string) bool { return !strings.Contains(strings.ToLower(f.text), word) }
	return ok && slices.Contains(statuses, f.status) && !slices.ContainsFunc(words, isMissing)
}

// isTooLong reports whether a request was refused for filling the model's window, which each server words its own way.
func isTooLong(err error) bool {
	return refusedWith(err, nil, http.StatusRequestEntityTooLarge) ||
		slices.ContainsFunc([]string{"too long", "context window", "context length", "context_length", "context size", "context limit"},
			func(words string) bool { return rejected(err, words) })
}

// statusFault describes a response whose status is no success.
func (c client) statusFault(res *http.Response, body []byte) *fault {
	status := res.StatusCode
	said := c.quote(errorMessage(body))
	switch {
	case status < http.StatusBadRequest:
		said = "redirects are not followed; set model.base_url to the final address"
	case status == http.StatusUnauthorized:
		said = "it refuses the key; check model.api_key" // its own words may quote a part of the key
	case status == http.StatusNotFound:
		said += " (check model.name and model.base_url)"
	}
	text := strings.TrimSuffix(fmt.Sprintf("the model's server answered with status %d: %s", status, said), ": ")
	return &fault{text: text, status: status, retryable: isRetryable(res, body), hint: retryHint(res.Header)}
}

func isRetryable(res *http.Response, body []byte) bool {
	if should, err := strconv.ParseBool(res.Header.Get("X-Should-Retry")); err == nil {
		return should
	}
	switch res.StatusCode {
	case http.StatusRequestTimeout, http.StatusConflict:
		return true
	case http.StatusTooManyRequests:
		return !bytes.Contains(body, []byte("insufficient_quota"))
	}
	return res.StatusCode >= http.StatusInternalServerError
}

// errorMessage finds a server's words, which compatible servers put in many places.
func errorMessage(body []byte) string {
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error, Message string }
	_, _ = json.Unmarshal(body, &nested), json.Unmarshal(body, &flat)
	return cmp.Or(nested.Error.Message, flat.Message, flat.Error, string(body))
}

func retryHint(h http.Header) time.Duration {
	for _, hint := range []struct {
		header string
		unit   time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if n, err := strconv.ParseFloat(h.Get(hint.header), 64); err == nil && n >= 0 {
			return time.Duration(min(n, 1e9) * float64(hint.unit))
		}
	}
	if date, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return time.Until(date)
	}
	return 0
}

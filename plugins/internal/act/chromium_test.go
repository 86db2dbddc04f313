package act_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/deskhost/deskhost/internal/poll"
	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/desktest"
	"github.com/deskhost/deskhost/plugins/internal/inspect"
	"github.com/deskhost/deskhost/plugins/internal/ui"
)

// site serves the test pages, and keeps the form's latest report of itself.
type site struct {
	url    string
	mu     sync.Mutex
	latest url.Values
}

func serve(t testing.TB) *site {
	s, mux := &site{}, http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	mux.HandleFunc("/rows", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><title>Rows</title><table>")
		for i := range 200 {
			fmt.Fprintf(w, "<tr><td>Row %d<td><a href=#>item %[1]d</a><td><input value=v%[1]d><td><button>Edit %[1]d</button>", i)
		}
	})
	mux.HandleFunc("/report", func(_ http.ResponseWriter, r *http.Request) {
		count := func(v url.Values) int { n, _ := strconv.Atoi(v.Get("count")); return n }
		s.mu.Lock()
		defer s.mu.Unlock()
		if count(r.URL.Query()) > count(s.latest) {
			s.latest = r.URL.Query()
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) reported(t *testing.T, field, want string) {
	t.Helper()
	poll.Until(t, fmt.Sprintf("the page to report %s=%q", field, want), func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.latest.Get(field) == want
	})
}

func TestChromium(t *testing.T) {
	r, s := start(t), serve(t)
	r.Launch(t, r.Chromium(t, s.url+"/form.html")...) // with no flag for accessibility
	tree := r.shows(t, `
    heading "Sign up"
    text "Please fill in"
    link "this form"
    text "today."
    textbox "Name" value="Zoë"
    textbox "Password" password filled
    textbox "City:"
    combobox "Country" value="Spain"
    checkbox "Newsletter" checked
    group "Size"
      radio "Small"
      radio "Large"
    textbox "Date"
    textbox "Time"
    slider "Volume" value="50"
    textbox "Code"
    textbox "Notes" value="one\ntwo"
    button "Send" disabled`, `button "Framed"`, `button "Accept cookies"`, "[more is scrolled out of view")
	lacks(t, tree, "hunter2", `"Far"`)
	r.golden(t, "chromium-form")
	r.await(t, inspect.PrintOptions{Query: "far"}, `textbox "Far" offscreen`)

	t.Run("values reach the page", func(t *testing.T) {
		for _, c := range []struct{ name, value, field, want string }{
			{"Name", "Bob", "name", "Bob"},
			{"Password", "s3cret", "password", "s3cret"},
			{"Country", "japan", "country", "Japan"},
			{"Newsletter", "false", "news", ""},
			{"Large", "true", "size", "l"},
			{"Date", "2031-07-09", "date", "2031-07-09"},
			{"Time", "17:05", "time", "17:05"},
			{"Volume", "20", "volume", "20"},
			{"Far", "away", "far", "away"},
			{"Name", "", "name", ""},
		} {
			r.set(t, named(c.name), c.value)
			s.reported(t, c.field, c.want)
		}
		text, err := r.actor.Reader.ReadText(t.Context(), ui.Target{Role: "document", Name: "Sign up"})
		if m := missing(text, []string{"Please fill in", "Far: away", "The end"}); m != "" || err != nil {
			t.Errorf("no %q (%v) in:\n%s", m, err, text)
		}
		lacks(t, text, "s3cret")
	})
	t.Run("what cannot be done is an error", func(t *testing.T) {
		fails(t, errOf(r.trySet(t, named("Code"), "abcdef")), `it holds "abc"`)
		fails(t, errOf(r.trySet(t, named("Date"), "31 July")), "such as 2030-12-31")
		fails(t, errOf(r.trySet(t, named("Country"), "Mordor")), "disabled")
		fails(t, errOf(r.reach(t, named("Send"))), "disabled")
		poll.Until(t, "the overlay to be noticed", func() bool {
			_, err := r.reach(t, named("Under"))
			return err != nil && strings.Contains(err.Error(), "is covered")
		})
	})
	t.Run("a button in a frame is hit", func(t *testing.T) {
		r.click(t, named("Framed"))
		s.reported(t, "event", "inner")
	})
	t.Run("a removed element's ref is stale", func(t *testing.T) {
		once, before := r.find(t, named("Once")), r.snapshot(t)
		r.click(t, ui.Target{Ref: once.Ref})
		r.changes(t, before, `no longer shown: button "Once"`, `button "Again"`)
		if e, err := r.actor.Reader.Resolve(t.Context(), ui.Target{Ref: once.Ref}); !errors.Is(err, desk.ErrStale) {
			t.Errorf("got %v, %v", e, err)
		}
		if _, err := r.reachElement(t, once); !errors.Is(err, desk.ErrStale) {
			t.Errorf("reaching it gave %v", err)
		}
	})
	t.Run("the page stays while the find bar is open", func(t *testing.T) {
		r.Run(t, "xdotool", "key", "ctrl+f")
		r.shows(t, `textbox "Find"`, `button "Again"`)
		r.Run(t, "xdotool", "key", "Escape")
		r.shows(t, "Address and search bar")
	})
	t.Run("a field without a label takes no neighbour's", func(t *testing.T) {
		r.set(t, named("Address and search bar"), s.url+"/unlabelled.html")
		r.Run(t, "xdotool", "key", "Return")
		r.shows(t, `
    textbox "Height" value="180"
    text "cm"
    textbox value="nameless"
    checkbox "Apples"
    checkbox "Pears" checked
    checkbox "Plums"
    checkbox "Red"
    checkbox "Green" checked
    checkbox "Blue"
    text "Size:"
    radio "Small"
    radio "Large" checked
    checkbox "Gift" checked
    textbox "Note:" value="hi"
    checkbox "Rush"
    text "The end"
    text "Agree"
    checkbox
    textbox "Initials" value="Z"
    checkbox "Tea" checked
    checkbox "Coffee"`)
		r.golden(t, "chromium-unlabelled")
	})
	t.Run("a long table gives the rows in view", func(t *testing.T) {
		r.set(t, named("Address and search bar"), s.url+"/rows")
		r.Run(t, "xdotool", "key", "Return")
		lacks(t, r.shows(t, "row\n        cell \"Row 0\"\n        link \"item 0\"", "more out of view"), "Row 150")
		r.await(t, inspect.PrintOptions{Query: "item 150"}, `cell "Row 150"`, `button "Edit 150"`)
	})
}

func BenchmarkTree(b *testing.B) {
	r, s := start(b, desktest.Options{Screen: "1920x1080"}), serve(b)
	for _, c := range []struct {
		name, ready string
		argv        []string
	}{
		{"widget-factory", "Andrea", []string{"gtk3-widget-factory"}},
		{"chromium-200-rows", "Row 20", r.Chromium(b, s.url+"/rows")},
		{"mousepad", "File", []string{"mousepad"}},
		{"gnome-text-editor", "Menu", []string{"gnome-text-editor"}},
		{"featherpad", "File", []string{"featherpad"}},
		{"calc", "A1", []string{"soffice", "--calc", "--norestore", "--nologo"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			r.Launch(b, c.argv...)
			tree := r.shows(b, c.ready)
			for b.Loop() {
				if _, err := r.actor.Reader.Print(b.Context(), inspect.PrintOptions{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(tree)), "bytes")
		})
	}
}

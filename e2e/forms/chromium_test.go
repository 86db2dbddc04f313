package forms

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

// serveForm serves the form on loopback. A submitted file comes as "name: content".
func serveForm(t *testing.T) (url string, submitted <-chan map[string]string) {
	forms := make(chan map[string]string, 1)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/form.html") })
	mux.HandleFunc("POST /submit", func(w http.ResponseWriter, r *http.Request) {
		parts, err := r.MultipartReader()
		if err != nil {
			t.Error(err)
			return
		}
		form := map[string]string{}
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			value, _ := io.ReadAll(part)
			if form[part.FormName()] = string(value); part.FileName() != "" {
				form[part.FormName()] = part.FileName() + ": " + string(value)
			}
		}
		select {
		case forms <- form:
		default:
			t.Error("the form was sent twice")
		}
		_, _ = io.WriteString(w, "Thank you")
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL, forms
}

func TestTaskFillInAFormInChromium(t *testing.T) {
	t.Parallel()
	url, submitted := serveForm(t)
	d := start(t, "host")
	d.write(t, "notes é.txt", "attached")
	d.browse(t, url)
	d.waitFor(t, args{"name": "Full name", "role": "textbox"})

	d.do(t, "type_text", args{"name": "Full name", "role": "textbox", "text": "Zoë Ångström 山田 👩‍💻"}, "; verified")
	d.do(t, "set_value", args{"name": "Country", "value": "Norway"}, "; verified")
	d.do(t, "set_value", args{"name": "Newsletter", "role": "checkbox", "value": "true"}, "; verified")
	d.do(t, "click", args{"name": "Team", "role": "radio"})
	d.do(t, "set_value", args{"name": "Birthday", "value": "1990-07-04"}, "; verified")

	d.do(t, "set_value", args{"name": "Attachment", "value": inside + "/notes é.txt"}, "; verified")

	tray := ref(t, d.waitFor(t, args{"name": "Tray", "role": "img"}))
	d.do(t, "drag", args{"window": "Sign up", "name": "Card", "role": "img", "to_ref": tray})
	d.do(t, "type_text", args{"name": "Comments", "role": "textbox", "text": "Below the fold,\non two lines."}, "; verified")
	d.do(t, "click", args{"name": "Send", "role": "button"})

	want := map[string]string{
		"name": "Zoë Ångström 山田 👩‍💻", "country": "Norway", "newsletter": "on", "plan": "team", "birthday": "1990-07-04",
		"attachment": "notes é.txt: attached", "dropped": "card", "comments": "Below the fold,\r\non two lines.",
	}
	wantForm(t, submitted, want)
	d.replay(t, func(t *testing.T) { wantForm(t, submitted, want) })
}

func wantForm(t *testing.T, submitted <-chan map[string]string, want map[string]string) {
	t.Helper()
	select {
	case got := <-submitted:
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the submission (-want +got):\n%s", diff)
		}
	case <-time.After(hosttest.Patience):
		t.Fatal("the form was not sent")
	}
}

func (d desktop) browse(t *testing.T, url string) {
	t.Helper()
	d.launch(t, "chromium", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-default-browser-check", "--disable-breakpad", "--password-store=basic",
		"--test-type", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", url)
}

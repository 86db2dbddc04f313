package guiexec_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// slowPage has its title at once, and changes it when its picture has come.
const slowPage = `<title>%[1]s early</title><body onload="document.title='%[1]s loaded'"><img src=/late.png alt="">
<canvas id=c width=400 height=120 onclick="document.title='hit '+(event.offsetX > 200 ? 'Quit' : 'Start')"></canvas>
<script>const g = c.getContext('2d'); g.font = '20px sans-serif'; g.fillText('Start game', 20, 60); g.fillText('Quit', 300, 60)</script>`

func TestOpen(t *testing.T) {
	d := start(t)
	// Programs are looked up by name, so this one is found first. It keeps the browser off the network.
	bin := t.TempDir()
	browser := d.Chromium(t, `"$@"`)
	browser[0] = "/usr/bin/chromium"
	script := fmt.Sprintf("#!/bin/sh\necho $$ >>%s/pids\nexec '%s' \"$@\"\n", bin, strings.Join(browser[:len(browser)-1], "' '"))
	if err := os.WriteFile(filepath.Join(bin, "chromium"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Cleanup(func() {
		pids, _ := os.ReadFile(filepath.Join(bin, "pids"))
		started(t, "pid "+string(pids))
	})
	closing := make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/never" {
			<-closing
			panic(http.ErrAbortHandler)
		}
		if r.URL.Path != "/first" {
			time.Sleep(2 * time.Second) // longer than a launch takes to return
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, slowPage, path.Base(r.URL.Path))
	}))
	// Close waits for handlers, and the browser asks again when its connection breaks.
	closeSite := sync.OnceFunc(func() {
		close(closing)
		site.Close()
	})
	t.Cleanup(closeSite)

	t.Run("a file", func(t *testing.T) {
		d.refuse(t, "open", args{"target": "missing.txt"}, "no such file")
		notes := d.file(t, "-my notes")
		d.do(t, "open", args{"target": "~/-my notes"}, "with mousepad", "-my notes")
		d.do(t, "type_text", args{"text": "opened"})
		d.do(t, "press_keys", args{"keys": "ctrl+s"})
		holds(t, notes, "opened")
		d.do(t, "manage_window", args{"op": "close"})
	})
	t.Run("a page, in a new browser and in a running one", func(t *testing.T) {
		d.do(t, "open", args{"target": site.URL + "/first", "timeout_ms": patience, "observe": "none"}, `window "first loaded`)
		d.do(t, "open", args{"target": strings.TrimPrefix(site.URL, "http://") + "/second", "timeout_ms": patience, "observe": "none"}, `window "second loaded`)
	})
	t.Run("text on a canvas", func(t *testing.T) {
		d.reader(t).do(t, "ui_detection", nil, `"Start game"`, "(OCR)")
		d.do(t, "click", args{"name": "Quit"}, "(OCR)")
		d.WaitWindow(t, "hit Quit")
	})
	t.Run("a page that does not come", func(t *testing.T) {
		d.refuse(t, "open", args{"target": site.URL + "/never", "timeout_ms": 2000})
		closeSite()
		d.refuse(t, "open", args{"target": site.URL + "/closed", "timeout_ms": patience}, "did not load")
	})
}

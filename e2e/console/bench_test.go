package console

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/deskhost/deskhost/e2e/hosttest"
)

// BenchmarkWatch measures what Chromium draws of a 1280x800 desktop, and what that costs the host
// and the viewer plugin. Run it with -benchtime 10x: each round is a second.
func BenchmarkWatch(b *testing.B) {
	h := Start(b, Bundled)
	agent := h.Connect(b, Dial{Path: "?session=bench"})
	// A line of text scrolls the whole screen, some 50 times a second, from when Enter is pressed.
	fill(b, agent, "scroller", "xterm", "-T", "scroller", "-e", "bash", "-c",
		`for i in {1..80}; do echo "$(seq -s ' ' $RANDOM 99999 | head -c 200)"; done; read -r; while :; do printf '%s ' $RANDOM{,,,,,}{,,,,}; echo; read -rt .02; done`)
	p := chromium.profile(b).open(link(b, h))
	p.shows(".tile", "scroller")
	eval[bool](p, `(() => {
		const send = WebSocket.prototype.send, decode = createImageBitmap
		window.seen = [0, 0] // frames that have been drawn, and the bytes of their images
		WebSocket.prototype.send = function (m) { seen[0] += m.includes('"ack"'); send.call(this, m) }
		window.createImageBitmap = blob => (seen[1] += blob.size, decode(blob))
		return true
	})()`)
	p.click(".tile")
	p.shows(".hint", "Live")

	measure := func(b *testing.B) {
		pids := []int{h.Pid()}
		for _, process := range Descendants(h.Pid()) {
			if strings.HasSuffix(process.Command, "plugin serve viewer") {
				pids = append(pids, process.Pid)
			}
		}
		before, cpu := eval[[2]float64](p, "seen"), ProcessorTime(b, pids...)
		for b.Loop() {
			time.Sleep(time.Second)
		}
		after, seconds := eval[[2]float64](p, "seen"), b.Elapsed().Seconds()
		b.ReportMetric(0, "ns/op")
		b.ReportMetric((after[0]-before[0])/seconds, "frames/s")
		b.ReportMetric((after[1]-before[1])/seconds/1000, "kB/s")
		b.ReportMetric(100*(ProcessorTime(b, pids...)-cpu).Seconds()/seconds, "%core")
	}
	b.Run("still", measure)
	agent.Call(b, "press_keys", Args{"keys": "Enter", "observe": "none"})
	b.Run("scrolling", measure)
}

// BenchmarkTrace measures, in Chromium, how long a recording of 5,005 steps takes to open at its last step, and to move by one.
func BenchmarkTrace(b *testing.B) {
	h := Start(b, recorded)
	address := recordLongRun(b, h)
	p := chromium.profile(b).open(link(b, h))
	p.shows("#who", "operator")
	// timed returns the milliseconds from an action until the frame that shows a step.
	timed := func(action string, step int) float64 {
		return eval[float64](p, `(async start => {
			%s
			do await new Promise(requestAnimationFrame); while (parseInt(document.querySelector(".step h2")?.innerText) !== %d)
			return performance.now() - start
		})(performance.now())`, action, step)
	}
	var opening, stepping float64
	for b.Loop() {
		opening += timed(fmt.Sprintf("location.href = %q", address+"&step=5005"), 5005)
		stepping += timed(`dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowUp"}))`, 5004)
		p.click(".brand")
		p.shows(".tile", "long")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(opening/float64(b.N), "ms/open")
	b.ReportMetric(stepping/float64(b.N), "ms/step")
}

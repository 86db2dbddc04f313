//go:build linux

package main

import (
	"bytes"
	"fmt"
	"image/png"
	"time"
)

const (
	usualScreen = "1280x800"
	// resting is longer than plugins keep their buffers.
	resting = 25 * time.Second
)

// startDesktops opens n sessions, and uses all three plugins in each.
func (r *run) startDesktops(n int) (*server, error) {
	host, err := r.startDesktopHost(desktopBlock(usualScreen, n, 0))
	if err != nil {
		return nil, err
	}
	for i := 0; i < n && err == nil; i++ {
		err = usePlugins(host, i)
	}
	if err == nil {
		err = host.awaitPool(n, 0)
	}
	if err != nil {
		host.close()
		return nil, err
	}
	return host, nil
}

func usePlugins(host *server, i int) error {
	_, err := host.call("action__set_clipboard", object{"session_id": desk(i), "text": desk(i)})
	if err == nil {
		_, err = readClipboard(host, i)
	}
	if err == nil {
		_, err = shoot(host, i)
	}
	return err
}

func desk(i int) string { return fmt.Sprint("desk-", i) }

func readClipboard(host *server, i int) (sample, error) {
	r, err := host.call("data_collection__get_clipboard", object{"session_id": desk(i)})
	if err == nil && r.text() != desk(i) {
		err = fmt.Errorf("the clipboard of %s holds %q", desk(i), r.text())
	}
	return sample{took: r.took}, err
}

func shoot(host *server, i int) (sample, error) {
	r, err := host.call(screenshotTool, object{"session_id": desk(i)})
	if err != nil {
		return sample{}, err
	}
	picture, err := png.Decode(bytes.NewReader(r.image()))
	if err == nil && fmt.Sprintf("%dx%d", picture.Bounds().Dx(), picture.Bounds().Dy()) != usualScreen {
		err = fmt.Errorf("the picture is %v", picture.Bounds())
	}
	return sample{took: r.took}, err
}

func mebibytes(name string, v float64) series { return series{name, "MiB", []float64{v}} }

func idleMemory(r *run) error {
	const desktops = 5
	host, err := r.startDesktops(desktops)
	if err != nil {
		return err
	}
	defer host.close()
	_, used, err := memory(host.pid())
	if err != nil {
		return err
	}
	idle(resting)
	own, rested, err := memory(host.pid())
	if err != nil {
		return err
	}
	r.report.bound("PSS of an idle 1280x800 desktop and its three plugins, one of five", mebibytes(ours, rested/desktops), 35)
	r.report.note("The same just after use", mebibytes(ours, used/desktops))
	r.report.note("PSS of the host beside them", mebibytes(ours, own))
	return nil
}

// growth is one way in which a host can be made ten times as large.
type growth struct {
	things        string
	usual         int
	rounds, burst int
	start         func(n int) (*server, error)
	calls         []namedCall
}

type namedCall struct {
	what string
	on   func(name string, host *server, n int) contestant
}

// tenfold runs the two hosts side by side for their times. Each is alone while its memory is
// read, since they would share pages.
func (r *run) tenfold(g growth) error {
	smallName, largeName := fmt.Sprint(g.usual, " ", g.things), fmt.Sprint(10*g.usual, " ", g.things)
	var hosts [2]*server
	var totals [2]float64
	for i, n := range []int{g.usual, 10 * g.usual} {
		host, err := g.start(n)
		if err != nil {
			return err
		}
		own, below, err := memory(host.pid())
		if i == 0 || err != nil {
			host.close()
		}
		if err != nil {
			return err
		}
		hosts[i], totals[i] = host, own+below
	}
	defer hosts[1].close()
	var err error
	if hosts[0], err = g.start(g.usual); err != nil {
		return err
	}
	defer hosts[0].close()
	for _, call := range g.calls {
		all, err := inTurn(r.samples(g.rounds), g.burst, call.on(largeName, hosts[1], 10*g.usual), call.on(smallName, hosts[0], g.usual))
		if err != nil {
			return err
		}
		r.report.compare(call.what+" with "+largeName, all[0].time, all[1].time, atMost(1.5))
	}
	r.report.compare("PSS of everything with "+largeName, mebibytes(largeName, totals[1]), mebibytes(smallName, totals[0]), atMost(10))
	return nil
}

func manyDesktops(r *run) error {
	inRotation := func(call func(*server, int) (sample, error)) func(string, *server, int) contestant {
		return func(name string, host *server, n int) contestant {
			var i int
			return contestant{name, func() (sample, error) {
				i++
				return call(host, i%n)
			}}
		}
	}
	err := r.tenfold(growth{things: "desktops", usual: 5, rounds: 10, burst: 50, start: r.startDesktops,
		calls: []namedCall{{"Screenshot", inRotation(shoot)}, {"Reading the clipboard", inRotation(readClipboard)}}})
	if err != nil {
		return err
	}
	return r.crowded()
}

func manyTools(r *run) error {
	return r.tenfold(r.fixtures("tools", 100, func(n int) (plugins, toolsEach int) { return 1, n }))
}

func manyPlugins(r *run) error {
	return r.tenfold(r.fixtures("plugins", 10, func(n int) (plugins, toolsEach int) { return n, 10 }))
}

// fixtures grows a host of sdk plugins. Calls go to every tool in rotation, each to the next plugin.
func (r *run) fixtures(things string, usual int, shape func(n int) (plugins, toolsEach int)) growth {
	names := func(n int) (all []string) {
		plugins, tools := shape(n)
		for i := range plugins * tools {
			all = append(all, fmt.Sprintf("action__p%d_%d", i%plugins, i/plugins))
		}
		return all
	}
	start := func(n int) (*server, error) {
		config := noSpare
		plugins, tools := shape(n)
		for i := range plugins {
			config += r.fixtureBlock(fmt.Sprintf("p%d_", i), tools)
		}
		host, err := r.startHost(config)
		if err != nil {
			return nil, err
		}
		if err = host.awaitTools(names(n)...); err == nil {
			_, err = inTurn(0, plugins*tools, caller(ours, host, names(n)...))
		}
		if err != nil {
			host.close()
			return nil, err
		}
		return host, nil
	}
	call := func(name string, host *server, n int) contestant { return caller(name, host, names(n)...) }
	return growth{things: things, usual: usual, rounds: 20, burst: 500, start: start, calls: []namedCall{{"Empty call", call}}}
}

//go:build linux

package main

import (
	"errors"
	"fmt"
	"image"
	"net"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"
)

// overVNC shows the busy screen's picture on TigerVNC too, and makes the same small changes on both.
func overVNC(r *run) error {
	address, err := freeAddress()
	if err != nil {
		return err
	}
	_, port, _ := net.SplitHostPort(address)
	tiger, err := start(plainEnv(), "Xtigervnc", "-displayfd", "1", "-geometry", screenSize, "-nolisten", "tcp",
		"-localhost", "-rfbport", port, "-SecurityTypes", "None")
	if err != nil {
		return err
	}
	defer tiger.stop()
	number, err := tiger.readLine()
	if err != nil {
		return err
	}
	x, err := openDisplay([]string{"DISPLAY=:" + strings.TrimSpace(string(number))})
	if err != nil {
		return tiger.explain(err)
	}
	defer x.Close()
	host, err := r.startDesktopHost(fmt.Sprintf("desktop \"vnc\" {\n addresses = [%q]\n view = %q\n}\n", address, screenSize))
	if err != nil {
		return err
	}
	defer host.close()

	remote, closeRemote, errRemote := r.changingScreen("VNC", x, host)
	defer closeRemote()
	local, closeLocal, errLocal := r.changingScreen("a local desktop", r.screen.x, r.screen.host)
	defer closeLocal()
	if err := errors.Join(errRemote, errLocal); err != nil {
		return err
	}
	all, err := inTurn(r.samples(30), 1, remote, local)
	if err == nil {
		r.report.compare("Screenshot over VNC on loopback after 200x24 pixels changed", all[0].time, all[1].time, atMost(3))
	}
	return err
}

// changingScreen covers a display with the busy picture. At each turn it changes a field, and has host take a screenshot.
func (r *run) changingScreen(name string, x *display, host *server) (c contestant, uncover func(), err error) {
	f, whole, turn := slices.Clone(r.screen.picture), image.Rect(0, 0, width, height), 0
	cover, err := x.newWindow(whole, true)
	if err == nil {
		err = x.paint(cover, f, whole)
	}
	return contestant{name, func() (sample, error) {
		turn++
		if err := x.paint(cover, f, invertField(f, turn)); err != nil {
			return sample{}, err
		}
		idle(stillFor)
		shot, err := host.call(screenshotTool, object{"format": "png"})
		if err != nil {
			return sample{}, err
		}
		return sample{took: shot.took}, shows(shot.image(), f)
	}}, func() { xproto.DestroyWindow(x.Conn, cover) }, err
}

//go:build linux

package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// fileSize is that of each file in a home that is measured. Random bytes do not compress.
const fileSize = 100_000

// saveHome makes a snapshot of a home with that many megabytes of files, and returns how long the save took.
func (r *run) saveHome(host *server, name string, megabytes int) (time.Duration, error) {
	dir, err := os.MkdirTemp("", "home")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	contents := make([]byte, fileSize)
	for i := range megabytes * 1_000_000 / fileSize {
		_, _ = io.ReadFull(rand.Reader, contents) // never fails
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), contents, 0o600); err != nil {
			return 0, err
		}
	}
	if _, err := runTimed(host.cmd.Env, filepath.Join(r.built, "host"), "cp", "--owner", "bench", dir, name+":"); err != nil {
		return 0, err
	}
	saved, err := host.call("save_desktop", object{"session_id": name, "name": name})
	if err == nil {
		_, err = host.call("cleanup_session", object{"session_id": name})
	}
	return saved.took, err
}

// started times a new session from start_session to its first screenshot. Every sample finds the same spares.
func started(name string, host *server, choice object, spares int) contestant {
	var n int
	return contestant{name, func() (sample, error) {
		n++
		session := object{"session_id": fmt.Sprint(name, n)}
		if err := host.awaitPool(0, spares); err != nil {
			return sample{}, err
		}
		idle(calm)
		choice["session_id"] = session["session_id"]
		start, err := host.call("start_session", choice)
		if err != nil {
			return sample{}, err
		}
		shot, err := host.call(screenshotTool, session)
		if err == nil {
			err = shows(shot.image(), make(frame, 4*width*height))
		}
		if err == nil {
			_, err = host.call("cleanup_session", session)
		}
		return sample{took: start.took + shot.took}, err
	}}
}

func namedBlock(name string, warm int, more string) string {
	return fmt.Sprintf("desktop \"xvfb\" {\n name = %q\n screen = %q\n view = %[2]q\n warm = %d\n %s\n}\n", name, screenSize, warm, more)
}

func snapshots(r *run) error {
	host, err := r.startDesktopHost(namedBlock("cold", 0, `temp_size = "2GiB"`) + namedBlock("blank", 1, "") + namedBlock("saved", 1, `snapshot = "bench/small"`))
	if err != nil {
		return err
	}
	defer host.close()
	// Each size is measured before the next is made, so that the host's peak memory belongs to it.
	var added, saves, peaks []series
	for _, home := range []struct {
		name               string
		megabytes, samples int
	}{{"small", 100, 10}, {"large", 1000, 3}} {
		label := fmt.Sprintf("a home of %d MB", home.megabytes)
		took, err := r.saveHome(host, home.name, home.megabytes)
		if err != nil {
			return err
		}
		all, err := inTurn(min(home.samples, r.samples(home.samples)), 1,
			started(home.name, host, object{"desktop": "cold", "snapshot": home.name}, 2), started("blank-"+home.name, host, object{"desktop": "cold"}, 2))
		if err != nil {
			return err
		}
		peak, err := peakMemory(host.pid())
		if err != nil {
			return err
		}
		added = append(added, series{label, "ms", []float64{all[0].time.median() - all[1].time.median()}})
		saves = append(saves, series{label, "ms", []float64{took.Seconds() * 1000}})
		peaks = append(peaks, series{label, "MiB", []float64{peak}})
	}
	warm, err := inTurn(r.samples(20), 1, started(ours, host, object{"desktop": "saved"}, 2), started("a blank desktop", host, object{"desktop": "blank"}, 2))
	if err != nil {
		return err
	}
	r.report.compare("First screenshot from a 100 MB snapshot, with a warm spare", warm[0].time, warm[1].time, atMost(1.2))
	r.report.bound("What that snapshot adds without a spare", added[0], 1000)
	r.report.compare("What one of 1,000 MB adds", added[1], added[0], atMost(12))
	r.report.compare("Saving a home of 1,000 MB", saves[1], saves[0], atMost(12))
	r.report.compare("The host's peak memory after that", peaks[1], peaks[0], atMost(2))
	return nil
}

// peakMemory returns the most that a process has had resident, in MiB.
func peakMemory(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, err = fmt.Sscan(rest, &kib)
	return kib / 1024, err
}

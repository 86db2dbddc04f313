//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// recordingCost has two hosts, alike but for the record block, make the same default clicks. Every click changes
// the screen, and the clicks of a turn come back to back, so each runs beside the screenshot of the one before.
func recordingCost(r *run) error {
	dir, err := os.MkdirTemp("", "recordings")
	if err != nil {
		return err
	}
	var clickers []contestant
	for _, side := range []struct{ name, block string }{{ours, fmt.Sprintf("record { dir = %q }\n", dir)}, {"without recording", ""}} {
		host, err := r.startDesktopHost(desktopBlock(screenSize, 1, 0) + side.block)
		if err != nil {
			return err
		}
		defer host.close()
		for _, program := range []string{"gtk3-widget-factory", "galculator"} {
			if _, err := host.call("action__launch_app", object{"command": []string{program}}); err != nil {
				return err
			}
		}
		clickers = append(clickers, contestant{side.name, calculatorClicks(host)})
	}
	const burst = 6
	rounds := r.samples(20)
	all, err := inTurn(rounds, burst, clickers...)
	if err != nil {
		return err
	}
	r.report.compare("A click by name with its changes, recorded", all[0].time, all[1].time, atMost(1.05))
	return await(func() error { return checkRecorded(dir, (rounds+1)*burst) })
}

// calculatorClicks enters a new number in each burst, a digit at a time, and then clears it.
func calculatorClicks(host *server) func() (sample, error) {
	clicks, shown := 0, ""
	return func() (sample, error) {
		key := strconv.Itoa(1 + (clicks+clicks/54)%9)
		if shown += key; clicks%6 == 5 {
			key, shown = "AC", ""
		}
		clicks++
		done, err := host.call(clickTool, object{"name": key, "role": "button"})
		if err == nil && !strings.Contains(done.text(), shown) {
			err = fmt.Errorf("the calculator should show %s: %s", shown, done.text())
		}
		return sample{took: done.took}, err
	}
}

// checkRecorded fails unless that many clicks are recorded, each with the screen after it.
func checkRecorded(dir string, clicks int) error {
	files, _ := filepath.Glob(filepath.Join(dir, "*", "calls.jsonl"))
	if len(files) != 1 {
		return fmt.Errorf("there are %d recordings", len(files))
	}
	data, err := os.ReadFile(files[0])
	if err != nil {
		return err
	}
	isClick, pictured := map[int]bool{}, 0
	for text := range strings.Lines(string(data)) {
		var line struct {
			Kind, Tool string
			Step       int
		}
		if err := json.Unmarshal([]byte(text), &line); err != nil {
			return err
		}
		if line.Tool == "action::click" {
			isClick[line.Step] = true
		} else if line.Kind == "screen" && isClick[line.Step] {
			pictured++
		}
	}
	if pictured != clicks {
		return fmt.Errorf("%d of %d clicks are recorded with their screen", pictured, clicks)
	}
	return nil
}

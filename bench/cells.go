//go:build linux

package main

import (
	"errors"
	"fmt"
	"strings"
)

const (
	cellColumns = 10
	writeTool   = "action__write_range"
	readTool    = "data_collection__read_range"
)

const officePlugins = `
plugin "data_collection" "officecollector" { builtin = "officecollector" }
plugin "action" "officeexec" { builtin = "officeexec" }
`

// cells writes new numbers and text into an empty range of Calc's in each round, and reads them back.
func cells(r *run) error {
	host, err := r.startDesktopHost(noSpare + officePlugins)
	if err != nil {
		return err
	}
	defer host.close()
	if err := host.awaitTools(writeTool, readTool); err != nil {
		return err
	}
	if _, err := host.call("action__launch_app", object{"command": []string{"soffice", "--calc"}, "timeout_ms": patience.Milliseconds()}); err != nil {
		return err
	}
	write, read, err := r.timeCells(host, 50_000)
	if err != nil {
		return err
	}
	r.report.bound("Write 50,000 cells", write, 2000)
	r.report.bound("Read them", read, 2000)

	// Four times the cells may take four times as long, and a quarter more.
	largeWrite, largeRead, err := r.timeCells(host, 200_000)
	if err != nil {
		return err
	}
	r.report.compare("Write 200,000 cells", largeWrite, write, atMost(5))
	r.report.compare("Read them", largeRead, read, atMost(5))
	return nil
}

func (r *run) timeCells(host *server, count int) (write, read series, err error) {
	write = series{name: fmt.Sprintf("%d,000 cells", count/1000), unit: "ms"}
	read = write
	area := fmt.Sprintf("A1:J%d", count/cellColumns)
	for round := range r.samples(10) + 1 {
		values, want := cellValues(count/cellColumns, round)
		if _, err := host.call("action__edit_document", object{"edits": []object{{"op": "delete", "range": area}}}); err != nil {
			return write, read, err
		}
		written, err := host.call(writeTool, object{"range": area, "values": values})
		if err != nil {
			return write, read, err
		}
		got, err := host.call(readTool, object{"range": area})
		if err != nil {
			return write, read, err
		}
		if strings.TrimSpace(got.text()) != want {
			return write, read, errors.New("the cells that were read are not those that were written")
		}
		if round > 0 { // the first warms up
			write.addTime(written.took)
			read.addTime(got.took)
		}
	}
	return write, read, nil
}

// cellValues returns rows whose columns are text and numbers in turn, and the same as tab-separated text.
func cellValues(rows, seed int) (values [][]any, text string) {
	var lines []string
	for y := range rows {
		row, fields := make([]any, cellColumns), make([]string, cellColumns)
		for x := range row {
			if row[x] = y*cellColumns + x + seed; x%2 == 0 {
				row[x] = fmt.Sprintf("%07d", row[x])
			}
			fields[x] = fmt.Sprint(row[x])
		}
		values, lines = append(values, row), append(lines, strings.Join(fields, "\t"))
	}
	return values, strings.Join(lines, "\n")
}

// Package treetest records the tree of a real window in a file, and plays it back as a desk.Backend
// that needs no desktop.
//
// A file is JSON, a value a line: a header with the version, the view and the windows, and then each
// node of the active window, before its children.
package treetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/deskhost/deskhost/plugins/internal/desk"
	"github.com/deskhost/deskhost/plugins/internal/linux/toolkit"
)

// Version is that of the format.
const Version = 1

type header struct {
	Version int
	View    desk.View
	Scene   desk.Scene
	Window  desk.Window // whose tree follows
}

type line struct {
	Depth   int
	Profile string // desk.Traits.Name
	*desk.Node
	Gaps []desk.GapReason `json:",omitempty"`
}

// Record reads what is in view of a desktop's active window, and returns it as a file's content.
func Record(ctx context.Context, b *desk.Backend) ([]byte, error) {
	view, errView := b.Screen.View()
	scene, errScene := desk.ReadScene(b.Windows)
	if err := errors.Join(errView, errScene); err != nil {
		return nil, err
	}
	w, err := scene.Pick("")
	if err != nil {
		return nil, err
	}
	reading, err := b.Tree.Read(ctx, scene, w, desk.ReadOptions{})
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	out := json.NewEncoder(&file)
	out.SetEscapeHTML(false)
	err = errors.Join(reading.Interrupted, out.Encode(header{Version, view, *scene, w}))
	for _, root := range reading.Roots {
		for n := range root.All() {
			l := line{Depth: len(n.Lineage()) - 1, Profile: n.Traits.Name, Node: n}
			for _, gap := range reading.Gaps {
				if gap.Node == n {
					l.Gaps = append(l.Gaps, gap.Reason)
				}
			}
			err = errors.Join(err, out.Encode(l))
		}
	}
	return file.Bytes(), err
}

// parse makes new nodes each time, as a real read does.
func parse(file []byte) (header, *desk.Reading, error) {
	in := json.NewDecoder(bytes.NewReader(file))
	var h header
	if err := in.Decode(&h); err != nil {
		return h, nil, err
	}
	if h.Version != Version {
		return h, nil, fmt.Errorf("the recorded tree has version %d, and only %d is known", h.Version, Version)
	}
	reading := &desk.Reading{Window: h.Window, Popups: h.Scene.Popups, Controls: desk.NoControls{}}
	var lineage []*desk.Node
	for in.More() {
		n := new(desk.Node)
		l := line{Node: n}
		if err := in.Decode(&l); err != nil {
			return h, nil, err
		}
		if n.Traits = toolkit.Traits(l.Profile); n.Traits == nil {
			return h, nil, fmt.Errorf("node %s has the unknown profile %q", n.ID, l.Profile)
		}
		switch {
		case l.Depth < 0 || l.Depth > len(lineage):
			return h, nil, fmt.Errorf("node %s has no parent", n.ID)
		case l.Depth == 0:
			reading.Roots = append(reading.Roots, n)
		default:
			n.Parent = lineage[l.Depth-1]
			n.Parent.Children = append(n.Parent.Children, n)
		}
		lineage = append(lineage[:l.Depth], n)
		for _, reason := range l.Gaps {
			reading.Gaps = append(reading.Gaps, desk.Gap{Node: n, Reason: reason})
		}
	}
	return h, reading, nil
}

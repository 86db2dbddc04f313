package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/deskhost/deskhost/host/internal/config"
	"github.com/deskhost/deskhost/host/internal/record"
	"github.com/deskhost/deskhost/host/internal/tool"
)

// A detail is the rest of a recorded step, worded for the page. The pictures are given by their names.
type detail struct {
	Number    int         `json:"number"`
	Facts     [][2]string `json:"facts"` // a label and a text, which may be empty
	Arguments string      `json:"arguments"`
	Result    string      `json:"result"`
	Points    []point     `json:"points,omitempty"`
	Before    string      `json:"before,omitempty"`
	After     string      `json:"after,omitempty"`
	Images    []string    `json:"images,omitempty"` // of the result
}

func detailOf(r *record.Recording, number int, pictures bool) (detail, error) {
	s, err := r.Step(number)
	if err != nil {
		return detail{}, err
	}
	d := detail{
		Number: number, Arguments: indented(string(s.Arguments)), Result: indented(s.Text), Points: pointsOf(s.Target, s.Drop),
		Facts: [][2]string{{"Target", describe(s.Target)}, {"Dropped on", describe(s.Drop)}, {"By", s.By}},
	}
	if s.Parent != 0 {
		d.Facts = append(d.Facts, [2]string{"Part of", fmt.Sprint("step ", s.Parent)})
	}
	if c := s.Caller; c != nil {
		d.Facts = append(d.Facts, [2]string{"Caller", phrase(", ", "via "+c.Via, labelled("agent", c.Agent), labelled("process", c.Process), labelled("root", c.Root))})
	}
	if !pictures {
		return d, nil
	}
	before, after := r.Screens(number)
	d.Before, d.After = cmp.Or(before, &record.Picture{}).Name, cmp.Or(after, &record.Picture{}).Name
	for _, p := range s.Pictures {
		d.Images = append(d.Images, p.Name)
	}
	return d, nil
}

// indented lays out a JSON object for reading. It is done here since a script would round long numbers.
func indented(text string) string {
	var out bytes.Buffer
	if !strings.HasPrefix(text, "{") || json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}

// elementOf returns a target's role and name, such as `button “Save”`, or "".
func elementOf(t *tool.Target) string {
	if t == nil {
		return ""
	}
	return phrase(" ", t.Role, quoted("", t.Name))
}

func describe(t *tool.Target) string {
	if t == nil {
		return ""
	}
	at := ""
	for _, p := range pointsOf(t) {
		at = fmt.Sprintf("at %d, %d", p.X, p.Y)
	}
	return phrase(" ", elementOf(t), quoted("in ", t.Window), at)
}

func quoted(lead, text string) string {
	if text == "" {
		return ""
	}
	return lead + "“" + text + "”"
}

// labelled leaves out a part of a toolset's name that nobody chose.
func labelled(label, name string) string {
	if name == "" || name == config.DefaultName {
		return ""
	}
	return label + " " + name
}

// phrase joins the parts that are not empty.
func phrase(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

package tool

import "encoding/json"

// Target is what an action resolved its arguments to. Any plugin may report one in its result's _meta.
type Target struct {
	Role   string `json:"role,omitempty"`
	Name   string `json:"name,omitempty"`
	Window string `json:"window,omitempty"` // its title
	App    string `json:"app,omitempty"`
	// X and Y are in the pixels of a screenshot of the whole screen. They are nil if it has no point.
	X        *int `json:"x,omitempty"`
	Y        *int `json:"y,omitempty"`
	Password bool `json:"password,omitempty"`
	// Unchecked says that the action did not look whether the field that got its text is masked.
	Unchecked bool `json:"unchecked,omitempty"`
	// Where Count elements of the window have this role and name, Index says which it is, from 1.
	Index int `json:"index,omitempty"`
	Count int `json:"count,omitempty"`
}

// Targets returns where the action was aimed, and where a drag ended. Either may be nil.
func (r *Result) Targets() (target, drop *Target) {
	var meta struct {
		Target *Target `json:"deskhost/target"`
		Drop   *Target `json:"deskhost/drop"`
	}
	if raw := r.Extra["_meta"]; raw == nil || json.Unmarshal(raw, &meta) != nil {
		return nil, nil
	}
	return meta.Target, meta.Drop
}

// NotReady reports whether an action failed because its target was missing, disabled or covered, and so did nothing.
func (r *Result) NotReady() bool {
	var meta struct {
		NotReady bool `json:"deskhost/not-ready"`
	}
	return r.IsError && json.Unmarshal(r.Extra["_meta"], &meta) == nil && meta.NotReady
}

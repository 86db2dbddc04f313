package desk

import "testing"

func TestPickPrefersTheClosestMatchAndListsCandidates(t *testing.T) {
	windows := []Window{
		{ID: 0x400001, Title: "Notes", App: "Mousepad"},
		{ID: 0x400002, Title: "Notes - copy", Active: true},
		{ID: 0x400003, Title: "Report 2024"},
	}
	for query, want := range map[string]string{
		"": "0x400002", "0x400003": "0x400003", "4194305": "0x400001", "notes": "0x400001",
		"COPY": "0x400002", "2024": "0x400003", "mousepad": "0x400001",
		"ote":  `2 windows match "ote": "Notes - copy" (id 0x400002), "Notes" (id 0x400001); give the id of one`,
		"mail": `no window matches "mail"; open: "Report 2024" (id 0x400003), "Notes - copy" (id 0x400002), "Notes" (id 0x400001)`,
	} {
		w, err := Pick(windows, query)
		got := w.Ref()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("Pick(%q) = %s, want %s", query, got, want)
		}
	}
}

package mcpwire

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func FuzzSplittingAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{}`, `[ ]`, `"`, `7`, ` { "a\u0062" : [1, {"c":"]"}] , "\\":"\"", "ab":null } `, `[[],{},"a,b",-1e3]`,
		`{"a":"@"}`, `["@\n","@"]`, "[\"@\t@\"]", "[\"@\x1f\"]", `["@\x"]`, `["@""@"]`, `"@`, `[@]`, `["@é"]`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, doc []byte) {
		doc = bytes.ReplaceAll(doc, []byte("@"), []byte(strings.Repeat("a", longString+1)))
		if Valid(doc) != json.Valid(doc) {
			t.Fatalf("Valid(%q) = %v", doc, Valid(doc))
		}
		var want map[string]json.RawMessage
		isObject := json.Unmarshal(doc, &want) == nil && want != nil
		object, ok := ParseObject(doc)
		if ok != isObject || ok && len(object) != len(want) {
			t.Fatalf("ParseObject(%q) = %q, %v", doc, object, ok)
		}
		if ok && !cmp.Equal(want, As[map[string]json.RawMessage](object.Raw())) {
			t.Errorf("%q is written back as %q", doc, object.Raw())
		}
		if Valid(doc) && Text(bytes.TrimSpace(doc)) != As[string](doc) {
			t.Errorf("Text(%q) = %q", doc, Text(doc))
		}
		var elements []json.RawMessage
		if json.Unmarshal(doc, &elements) == nil {
			if got := slices.Collect(Elements(doc)); !cmp.Equal(elements, got, cmpopts.EquateEmpty()) {
				t.Errorf("Elements(%q) = %q", doc, got)
			}
		}
	})
}

func TestObjectKeepsOrderAndDigits(t *testing.T) {
	object, _ := ParseObject([]byte(`{"z": 9007199254740993, "a": 1.0, "gone": [], "z2": "<", "a": 2.50}`))
	object.Remove("gone")
	object.Set("new", Encode("&"))
	if got, want := string(object.Raw()), `{"z":9007199254740993,"a":2.50,"z2":"<","new":"&"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestForwardedMetaDropsOnlyTheHop(t *testing.T) {
	for meta, want := range map[string]string{
		`{"progressToken":1}`: ``,
		"{\"io.modelcontextprotocol/clientInfo\":{},\"trace\":{\n\"n\":1}}": `{"trace":{"n":1}}`,
	} {
		if got := string(ForwardedMeta(Split([]byte(meta)))); got != want {
			t.Errorf("%s is forwarded as %s", meta, got)
		}
	}
}

package tool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

func TestEachRuleHasItsOwnWords(t *testing.T) {
	for _, c := range []struct{ property, given, want string }{
		{`{"type":"integer"}`, `1.5`, `"a": has type "number", but must be "integer"`},
		{`{"const":"x"}`, `"secret"`, `"a": must be "x"`},
		{`{"enum":["a b",1,null]}`, `"secret"`, `"a": must be one of "a b", 1, null`},
		{`{"minimum":0.0000001}`, `0`, `"a": must be at least 0.0000001`},
		{`{"exclusiveMaximum":100}`, `100`, `"a": must be less than 100`},
		{`{"multipleOf":10}`, `5`, `"a": must be a multiple of 10`},
		{`{"minLength":7}`, `"sécret"`, `"a": contains 6 characters, fewer than 7`},
		{`{"pattern":"^x"}`, `"secret"`, `"a": does not match regular expression "^x"`},
		{`{"minItems":2}`, `["secret"]`, `"a": has 1 items, fewer than 2`},
		{`{"maxItems":1}`, `["secret",2]`, `"a": has 2 items, more than the limit of 1`},
		{`{"uniqueItems":true}`, `["secret","secret"]`, `"a": items 0 and 1 are equal, but all must differ`},
		{`{"maxProperties":1}`, `{"x":1,"y":2}`, `"a": has 2 members, more than the limit of 1`},
		{`{"dependentRequired":{"x":["y"]}}`, `{"x":"secret"}`, `"a": "x" also needs "y"`},
		{`{"additionalProperties":false}`, `{"y":1,"x":"secret"}`, `"a": unknown argument "x"`},
		{`false`, `"secret"`, `"a": is not allowed`},
		{`{"items":{"required":["y","x","y"]}}`, `[{"x":1,"y":1},{}]`, `"a[1]": missing required argument "y", "x"`},
		{`{"additionalProperties":{"type":"null"}}`, `{"0":"secret"}`, `"a.0": has type "string", but must be "null"`},
		{`{"anyOf":[{"type":"integer","maximum":5},{"type":"null"}]}`, `6`, `"a": must be at most 5`},
		{`{"anyOf":[{"required":["x"]},{"required":["y"]}]}`, `{}`, `"a": fits none of the forms that the schema allows`},
		{`{"oneOf":[{"minimum":1},{"minimum":2}]}`, `3`, `"a": fits several of the forms that the schema allows, but must fit just one`},
		{`{"not":{"type":"string"}}`, `"secret"`, `"a": fits none of the forms that the schema allows`},
	} {
		_, _, err := define(t, `{"properties":{"a":`+c.property+`}}`, false).Prepare([]byte(`{"a":` + c.given + `}`))
		if want := "argument " + c.want; fmt.Sprint(err) != want {
			t.Errorf("%s:\ngot  %v\nwant %s", c.property, err, want)
		}
	}
}

func TestTheFirstFaultsAreReportedTogether(t *testing.T) {
	_, _, err := define(t, argumentSchema, false).Prepare([]byte(`{"list":[1` + strings.Repeat(",null", 20) + `],"b":1}`))
	want := []string{`missing required argument "text"`, `argument "b": has type "number", but must be "boolean"`}
	for i := 1; len(want) < maxProblems; i++ {
		want = append(want, fmt.Sprintf(`argument "list[%d]": has type "null", but must be "integer"`, i))
	}
	if fmt.Sprint(err) != strings.Join(want, "\n") {
		t.Errorf("got %v", err)
	}
}

func TestAnnotationsAndOtherDraftsKeywordsRefuseNothing(t *testing.T) {
	const draft7 = `"$schema":"http://json-schema.org/draft-07/schema#",`
	for _, c := range []struct{ dialect, property, given string }{
		{draft7, `{"type":"string","format":"uri"}`, `"example.com"`},
		{draft7, `{"dependencies":{"x":{"properties":{"x":{"format":"date"}}}}}`, `{"x":"today"}`},
		{`"$schema":"https://example.com/own",`, `{"contentEncoding":"base64"}`, `"?"`},
		{``, `{"items":[{"type":"null"}]}`, `[1]`},
		{``, `{"dependencies":{"x":["y"]}}`, `{"x":1}`},
		{``, `{"type":"integer","maximum":9007199254740993}`, `9007199254740993`},
	} {
		d := define(t, `{`+c.dialect+`"required":["a"],"properties":{"a":`+c.property+`}}`, false)
		if _, _, err := d.Prepare([]byte(`{"a":` + c.given + `}`)); err != nil {
			t.Errorf("%s: %v", c.property, err)
		}
		if _, _, err := d.Prepare(nil); err == nil {
			t.Errorf("%s switches all checks off", c.property)
		}
	}
}

func TestValidatorReadsNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(path, []byte(`{"type":"object"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	root := mcpwire.Split(mcpwire.Encode(map[string]string{"$ref": "file://" + filepath.ToSlash(path)}))
	if newValidator(root) != nil {
		t.Error("the reference was followed")
	}
}

func TestServerFillsInARequiredArgumentThatHasADefault(t *testing.T) {
	const schema = `{"type":"object","$defs":{"kind":{"default":"png"}},"required":["scale","kind","url"],"properties":{
		"scale":{"enum":["css","device"],"default":"css"},"kind":{"$ref":"#/$defs/kind"},"url":{"type":"string"},
		"clip":{"required":["x"],"properties":{"x":{"default":0}}}}}`
	d := define(t, schema, false)
	const given = `{"url":"a","clip":{}}`
	if got, _, err := d.Prepare([]byte(given)); err != nil || string(got) != given {
		t.Errorf("got %s, %v", got, err)
	}
	if _, _, err := d.Prepare(nil); fmt.Sprint(err) != `missing required argument "url"` {
		t.Errorf("without a default: %v", err)
	}
	if !strings.Contains(string(d.InputSchema), `"required":["scale","kind","url"]`) {
		t.Errorf("it is listed as %s", d.InputSchema)
	}
}

const batchSchema = `{"type":"object","properties":{"text":{"type":"string"},
	"commands":{"type":"array","items":{"type":"object","required":["tool_name"],"properties":{"tool_name":{"type":"string"}}}}}}`

func emptyCommands(n int) string { return "[" + strings.Repeat("{},", n-1) + "{}]" }

func TestOversizedArgumentsAreNeitherDecodedNorConverted(t *testing.T) {
	list := emptyCommands(1 << 20)
	for _, c := range []struct {
		name, commands string
		own            bool
		want           error
	}{
		{"a list", list, true, errTooManyValues},
		{"a list in a string", `"` + list + `"`, true, errTooManyValues},
		{"a list for a plugin", list, false, nil},
	} {
		d, given := define(t, batchSchema, true), []byte(`{"commands":`+c.commands+`}`)
		d.own = c.own
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got, _, err := d.Prepare(given)
		runtime.ReadMemStats(&after)
		if !errors.Is(err, c.want) || err == nil && string(got) != string(given) {
			t.Errorf("%s: got %.50s, %.200v", c.name, got, err)
		}
		if allocations := after.Mallocs - before.Mallocs; allocations > 100_000 {
			t.Errorf("%s took %d allocations", c.name, allocations)
		}
	}
}

func TestDeepArgumentsUnderARecursiveSchemaCostLittle(t *testing.T) {
	operator := func(name string) string {
		return `{"type":"object","properties":{"op":{"const":"` + name + `"},"n":{"type":"integer"},"args":{"items":{"$ref":"#/$defs/node"}}}}`
	}
	nested := func(depth int, leaf string) string {
		return `{"q":` + strings.Repeat(`{"op":"not","args":[`, depth) + leaf + strings.Repeat(`]}`, depth) + `}`
	}
	for _, dialect := range []string{``, `"$schema":"http://json-schema.org/draft-07/schema#",`} {
		d := define(t, `{`+dialect+`"properties":{"q":{"$ref":"#/$defs/node"}},"$defs":{"node":{"anyOf":[`+
			operator("and")+`,`+operator("or")+`,`+operator("not")+`,{"type":"string"}]}}}`, false)
		if _, _, err := d.Prepare([]byte(nested(3, `5`))); err == nil {
			t.Error("a fault near the top is let through")
		}
		for _, depth := range []int{10, 45} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got, _, err := d.Prepare([]byte(nested(depth, `{"op":"or","n":"2","args":["7"]}`)))
			runtime.ReadMemStats(&after)
			if err != nil || string(got) != nested(depth, `{"op":"or","n":2,"args":["7"]}`) {
				t.Errorf("%d deep: got %s, %v", depth, got, err)
			}
			if size := after.TotalAlloc - before.TotalAlloc; size > 16<<20 {
				t.Fatalf("%d deep took %d MiB", depth, size>>20)
			}
		}
	}
}

func TestPunctuationInTextCountsAsNoValue(t *testing.T) {
	given := `{"text":"` + strings.Repeat(`\",{[\\`, maxValues) + `"}`
	if _, _, err := define(t, batchSchema, true).Prepare([]byte(given)); err != nil {
		t.Error(err)
	}
}

func BenchmarkPrepare(b *testing.B) {
	d, err := DefineOwn([]byte(`{"name":"t","inputSchema":` + batchSchema + `}`))
	if err != nil {
		b.Fatal(err)
	}
	for name, given := range map[string]string{
		"empty":            `{}`,
		"small":            `{"text":"hello","commands":[{"tool_name":"a"},{"tool_name":"b"}]}`,
		"refused-at-limit": `{"commands":` + emptyCommands(maxValues/2-1) + `}`,
		"refused-16MiB":    `{"commands":` + emptyCommands(16<<20/3) + `}`,
	} {
		b.Run(name, func(b *testing.B) {
			raw := []byte(given)
			b.ReportAllocs()
			for b.Loop() {
				_, _, _ = d.Prepare(raw)
			}
		})
	}
}

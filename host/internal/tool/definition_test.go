package tool

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

func define(t *testing.T, schema string, lenient bool) *Definition {
	t.Helper()
	d, err := Define([]byte(`{"name":"t","inputSchema":`+schema+`}`), lenient)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestListedNamesAreLegalDistinctAndStable(t *testing.T) {
	long := strings.Repeat("x", 100)
	seen := map[string]bool{}
	for _, name := range []string{"a.b", "a_b", "a/b", "é", long, long + "y"} {
		listed := Key{DataCollection, name}.Listed()
		if !regexp.MustCompile(`^[A-Za-z0-9_-]{1,48}$`).MatchString(listed) || seen[listed] {
			t.Errorf("%q is listed as %q", name, listed)
		}
		seen[listed] = true
	}
	// The mark is the start of the key's SHA-256, which clients may have stored.
	for name, want := range map[string]string{"click": "action__click", "a.b": "action__a_b_0c839b"} {
		if got := (Key{Action, name}).Listed(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRenderChangesOnlyTheNameAndAddsTheSession(t *testing.T) {
	const schema = `{"type":"object","$defs":{"p":{"anyOf":[{"type":"string"},{"const":12345678901234567890}]}},"properties":{"z":{"$ref":"#/$defs/p"},"a":{"type":"string","description":"<b>"}`
	const rest = `}},"annotations":{"readOnlyHint":true,"x":1},"_meta":{"k":1.50},"future":[1]}`
	d, err := Define([]byte(`{"name":"t","inputSchema":`+schema+rest), false)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := string(d.Render("action__t")), `{"name":"action__t","inputSchema":`+schema+`,"session_id":`+sessionSchema+rest; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWhatClientsRefuseIsRepaired(t *testing.T) {
	for schema, want := range map[string]string{
		`null`: `{"type":"object","properties":{}}`,
		`{"properties":{"a":false},"required":null}`:                                                `{"properties":{"a":{"not":{}}},"type":"object"}`,
		`{"anyOf":[{"properties":{"a":{"type":"integer"},"b":{"$ref":"#/anyOf/0/properties/a"}}}]}`: `{"type":"object","properties":{"a":{"type":"integer"},"b":{"type":"integer"}}}`,
		`{"type":"object"}`: `{"type":"object","properties":{}}`,
		`{"type":"object","properties":{"a":{"type":"array"},"b":true}}`:                            `{"type":"object","properties":{"a":{"type":"array","items":{}},"b":{}}}`,
		`{"type":"object","properties":{"a":{"type":["string","null"]}}}`:                           `{"type":"object","properties":{"a":{"anyOf":[{"type":"string"},{"type":"null"}]}}}`,
		`{"type":"object","properties":{"a":{"type":"object","x-mcp-header":"bad name"}}}`:          `{"type":"object","properties":{"a":{"type":"object"}}}`,
		`{"oneOf":[{"properties":{"a":{}},"required":["a"]},{"properties":{"b":{}}}]}`:              `{"type":"object","properties":{"a":{},"b":{}}}`,
		`{"$ref":"#/$defs/x","$defs":{"x":{"properties":{"a":{}},"required":["a"]}}}`:               `{"$defs":{"x":{"properties":{"a":{}},"required":["a"]}},"type":"object","properties":{"a":{}},"required":["a"]}`,
		`{"type":"object","properties":{"type":{"enum":[{"type":["a"]}]},"p":{"pattern":"(?=a)"}}}`: `{"type":"object","properties":{"type":{"enum":[{"type":["a"]}]},"p":{"pattern":"(?=a)"}}}`,
	} {
		if got := string(define(t, schema, false).InputSchema); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", schema, got, want)
		}
	}
}

func TestUnusableToolsAreRefused(t *testing.T) {
	for _, raw := range []string{
		`5`, `{`, `{"name":""}`, `{"name":"t","inputSchema":5}`,
		`{"name":"t","inputSchema":{"type":"string"}}`,
		`{"name":"t","inputSchema":{"properties":5}}`,
		`{"name":"t","_meta":` + strings.Repeat(`{"a":`, 100) + "1" + strings.Repeat("}", 101),
		`{"name":"t","inputSchema":{"properties":{"a":{"type":"strng"}}}}`,
		`{"name":"t","inputSchema":{"properties":{"a":{"$ref":"file:///etc/passwd"}}}}`,
		`{"name":"t","inputSchema":{"properties":{"a":{"$ref":"#/$defs/gone"}}}}`,
		`{"name":"t","inputSchema":{"allOf":[{"$ref":"#"}]}}`,
		`{"name":"t","inputSchema":{"$defs":{"a":{"$ref":"#/$defs/a"}},"properties":{"a":{"$ref":"#/$defs/a"}}}}`,
	} {
		if _, err := Define([]byte(raw), false); err == nil {
			t.Errorf("%s was accepted", raw)
		}
	}
}

func TestMembersOfTheWrongShapeAreDropped(t *testing.T) {
	d, err := Define([]byte(`{"name":"t","description":5,"annotations":{"readOnlyHint":"yes"},"outputSchema":{"type":"array"},"title":null}`), false)
	if err != nil {
		t.Fatal(err)
	}
	var members map[string]any
	if err := json.Unmarshal(d.Render("t"), &members); err != nil || len(members) != 2 {
		t.Errorf("got %v, %v; want only the name and the input schema", members, err)
	}
}

const argumentSchema = `{"type":"object","additionalProperties":false,"required":["text"],"$defs":{"n":{"type":"object","properties":{"i":{"type":"integer"},"n":{"$ref":"#/$defs/n"}}}},"properties":{
	"text":{"type":"string","maxLength":30},"i":{"type":"integer","maximum":100},"b":{"type":"boolean"},"e":{"enum":["x","y"]},"any":{},"big":{"type":"number"},
	"list":{"type":"array","items":{"type":"integer"}},"n":{"$ref":"#/$defs/n"},"either":{"anyOf":[{"type":"integer"},{"type":"string"}]},"maybe":{"type":["integer","null"]}}}`

func TestArgumentsAreConvertedByTheSchema(t *testing.T) {
	d := define(t, argumentSchema, false)
	for given, want := range map[string]string{
		`{"text":"[1]","i":"2","b":"true"}`:              `{"text":"[1]","i":2,"b":true}`,
		`{"text":"2","list":"[1, \"2\"]"}`:               `{"text":"2","list":[1,2]}`,
		`{"text":"","n":{"n":{"i":"3"}}}`:                `{"text":"","n":{"n":{"i":3}}}`,
		`{"text":"","either":"2","any":"2","maybe":"2"}`: `{"text":"","either":"2","any":"2","maybe":2}`,
		`{"text":"<&>","big":12345678901234567890.10}`:   `{"text":"<&>","big":12345678901234567890.10}`,
	} {
		if got, _, err := d.Prepare([]byte(given)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", given, got, err, want)
		}
	}
	got, _, err := define(t, argumentSchema, true).Prepare([]byte(`{"text":5,"i":null,"maybe":null}`))
	if want := `{"text":"5","maybe":null}`; err != nil || string(got) != want {
		t.Errorf("lenient: got %s, %v; want %s", got, err, want)
	}
}

func TestBadArgumentsNameTheFieldAndNotTheValue(t *testing.T) {
	d := define(t, argumentSchema, false)
	for given, want := range map[string]string{
		`[]`:                                  `the arguments must be a JSON object`,
		`null`:                                `missing required argument "text"`,
		`{"txet":"secret"}`:                   `unknown argument "txet"; did you mean "text"?`,
		`{"text":"","i":"secret"}`:            `argument "i": has type "string", but must be "integer"`,
		`{"text":"","i":101}`:                 `argument "i": must be at most 100`,
		`{"text":"","e":"secret"}`:            `argument "e": must be one of "x", "y"`,
		`{"text":"","n":{"i":"secret"}}`:      `argument "n.i": has type "string", but must be "integer"`,
		`{"text":"","either":["secret"]}`:     `argument "either": has type "array", but must be "integer" or "string"`,
		`{"text":"","session_id":["secret"]}`: `argument "session_id" must be a string`,
		`{"text":"` + strings.Repeat("secret", 6) + `"}`: `argument "text": contains 36 characters, more than 30`,
	} {
		if _, _, err := d.Prepare([]byte(given)); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", given, err, want)
		}
	}
}

func TestSessionIsTakenOffUnlessTheToolHasItsOwn(t *testing.T) {
	const given = `{"session_id":"s"}`
	if args, session, err := define(t, `{"additionalProperties":false}`, false).Prepare([]byte(given)); string(args) != `{}` || session != "s" || err != nil {
		t.Errorf("got %s, %q, %v", args, session, err)
	}
	if args, session, err := define(t, `{"properties":{"session_id":{}}}`, false).Prepare([]byte(given)); string(args) != given || session != "" || err != nil {
		t.Errorf("a tool with its own: got %s, %q, %v", args, session, err)
	}
}

func TestSoundSchemasAreServedAndRefuseNoValidCall(t *testing.T) {
	for _, test := range []struct{ property, given, want string }{
		{`{"type":"number","multipleOf":0.01}`, `0.07`, `0.07`},
		{`{"type":"string","enum":["x"],"nullable":true}`, `null`, `null`},
		{`{"type":"number","minimum":0,"exclusiveMinimum":true}`, `"1"`, `1`},
		{`{"type":"string","maxLength":9007199254740991}`, `"x"`, `"x"`},
		{`{"type":"string","required":true}`, `"x"`, `"x"`},
		{`{"type":"integer","$id":"#/properties/a"}`, `"1"`, `1`},
		{`{"$defs":{"x":{}},"definitions":{"y":{}}}`, `1`, `1`},
		{`{"patternProperties":{"^(?!x)":{}},"additionalProperties":false}`, `{"y":1}`, `{"y":1}`},
		{`{"oneOf":[{"pattern":"^(?=a)"},{"pattern":"^(?=b)"}]}`, `"a"`, `"a"`},
		{`{"type":"object","properties":{"s":{}},"additionalProperties":{"type":"integer"}}`, `{"k":"2","s":"2"}`, `{"k":2,"s":"2"}`},
		{`{"type":"array","prefixItems":[{"type":"string"},{"type":"integer"}],"items":{"type":"boolean"}}`, `["1","2","true"]`, `["1",2,true]`},
	} {
		got, _, err := define(t, `{"properties":{"a":`+test.property+`}}`, false).Prepare([]byte(`{"a":` + test.given + `}`))
		if want := `{"a":` + test.want + `}`; err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", test.property, got, err, want)
		}
	}
	_, _, err := define(t, `{"properties":{"a":{"minimum":10,"exclusiveMinimum":true}}}`, false).Prepare([]byte(`{"a":10}`))
	if want := `argument "a": must be more than 10`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestOutputSchemasThatWouldSpoilTheListAreRepaired(t *testing.T) {
	const same = ""
	for property, want := range map[string]string{
		`true`:                       `{}`,
		`{"id":"x","nullable":true}`: `{}`,
		`{"pattern":"(?i)a"}`:        `{}`,
		`{"pattern":"(?P<n>a)"}`:     `{}`,
		`{"pattern":"a\\-b\\Z"}`:     `{}`,
		`{"pattern":"[\\w-.]"}`:      `{}`,
		`{"pattern":"^(?!x)(?:[a\\-(?i]|[\\w-])\\.\\d$"}`:            same,
		`{"anyOf":[{"type":["string","null"]},{"multipleOf":0.10}]}`: same,
	} {
		d, err := Define([]byte(`{"name":"t","outputSchema":{"type":"object","properties":{"a":`+property+`}}}`), false)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(d.Member("outputSchema")); got != `{"type":"object","properties":{"a":`+cmp.Or(want, property)+`}}` {
			t.Errorf("%s became %s", property, got)
		}
	}
}

func FuzzDefineAndPrepare(f *testing.F) {
	f.Add(argumentSchema, `{"text":"a","n":{"n":{"i":"3"}},"list":"[1]"}`)
	f.Add(`{"oneOf":[{"$ref":"#/oneOf/1"},{"properties":{"a":{"type":["array","null"]}}}]}`, `{"a":null}`)
	f.Fuzz(func(t *testing.T, schema, arguments string) {
		d, err := Define([]byte(`{"name":"t","inputSchema":`+schema+`}`), len(arguments)%2 == 0)
		if err != nil {
			return
		}
		if !json.Valid(d.Render("t")) {
			t.Fatalf("rendered %s", d.Render("t"))
		}
		if got, _, err := d.Prepare([]byte(arguments)); err == nil && !json.Valid(got) {
			t.Fatalf("prepared %s", got)
		}
	})
}

package config

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// The readers in this file share one shape. If the setting is there and valid, they store it and
// return true. Otherwise they leave the default in place, and report the problem if there is one.

// value evaluates a setting as a type, which expected describes. Null stands for a missing setting.
func (b *block) value(name string, typ cty.Type, expected string) (cty.Value, bool) {
	if slices.Contains(b.refused, name) {
		return cty.NilVal, false
	}
	b.settings = append(b.settings, name)
	attr := b.body.Attributes[name]
	if attr == nil {
		return cty.NilVal, false
	}
	value, diags := attr.Expr.Value(b.context)
	if b.report(diags); diags.HasErrors() || value.IsNull() {
		return cty.NilVal, false
	}
	value, err := convert.Convert(value, typ)
	if err != nil || !value.IsWhollyKnown() || typ.IsCollectionType() && slices.ContainsFunc(value.AsValueSlice(), cty.Value.IsNull) {
		b.failAt(name, "must be %s", expected)
		return cty.NilVal, false
	}
	return value, true
}

// quote shows a setting's value in a message, unless it may have come from the environment.
func (b *block) quote(name, value string) string {
	if b.fromEnvironment(name) {
		return "from the environment"
	}
	return fmt.Sprintf("%.80q", value)
}

func (b *block) fromEnvironment(name string) (found bool) {
	_ = hclsyntax.VisitAll(b.body.Attributes[name].Expr, func(n hclsyntax.Node) hcl.Diagnostics {
		_, call := n.(*hclsyntax.FunctionCallExpr)
		found = found || call
		return nil
	})
	return found
}

// invalid reports a value that is no secret, and returns false.
func (b *block) invalid(name, value, expected string) bool {
	b.failAt(name, "%s is not %s", b.quote(name, value), expected)
	return false
}

// word reads any text.
func (b *block) word(name, expected string) (string, bool) {
	value, ok := b.value(name, cty.String, expected)
	if !ok {
		return "", false
	}
	return value.AsString(), true
}

// optional reads one line of text, which may be empty.
func (b *block) optional(name string, into *string) bool {
	text, ok := b.word(name, "text in double quotes")
	if ok && hasControl(text) {
		b.failAt(name, `has a line break or another control character; a backslash is written \\`)
		return false
	}
	if ok {
		*into = text
	}
	return ok
}

// text reads one line of text, which may not be empty.
func (b *block) text(name string, into *string) bool {
	var text string
	if !b.optional(name, &text) {
		return false
	}
	if text == "" {
		b.failAt(name, "must not be empty")
		return false
	}
	*into = text
	return true
}

func (b *block) choice(name string, into *string, choices ...string) bool {
	var text string
	if !b.text(name, &text) {
		return false
	}
	if !slices.Contains(choices, text) {
		b.failAt(name, "%s is unknown; %s", b.quote(name, text), advice(text, choices))
		return false
	}
	*into = text
	return true
}

func (b *block) flag(name string, into *bool) bool {
	value, ok := b.value(name, cty.Bool, "true or false")
	if ok {
		*into = value.True()
	}
	return ok
}

func (b *block) count(name string, into *int, least, most int) bool {
	expected := fmt.Sprintf("a whole number from %d to %d", least, most)
	value, ok := b.value(name, cty.Number, expected)
	if !ok {
		return false
	}
	n, accuracy := value.AsBigFloat().Int64()
	if accuracy != big.Exact || n < int64(least) || n > int64(most) {
		b.failAt(name, "must be %s", expected)
		return false
	}
	*into = int(n)
	return true
}

func (b *block) number(name string, into *float64, least, most float64) bool {
	expected := fmt.Sprintf("a number from %g to %g", least, most)
	value, ok := b.value(name, cty.Number, expected)
	if !ok {
		return false
	}
	n, _ := value.AsBigFloat().Float64()
	if n < least || n > most {
		b.failAt(name, "must be %s", expected)
		return false
	}
	*into = n
	return true
}

// delay reads a duration that may be zero.
func (b *block) delay(name string, into *time.Duration) bool {
	const expected = `a duration with a unit, such as "500ms", "30s", "10m" or "1h30m"`
	text, ok := b.word(name, expected)
	if !ok {
		return false
	}
	d, err := time.ParseDuration(strings.Join(strings.Fields(text), ""))
	if err != nil {
		return b.invalid(name, text, expected)
	}
	if d < 0 {
		b.failAt(name, "must not be negative")
		return false
	}
	*into = d
	return true
}

// duration reads a duration above zero.
func (b *block) duration(name string, into *time.Duration) bool {
	var d time.Duration
	if !b.delay(name, &d) {
		return false
	}
	if d == 0 {
		b.failAt(name, "must be longer than 0s")
		return false
	}
	*into = d
	return true
}

func (b *block) size(name string, into *Size) bool {
	const least, most = 64, 8192
	expected := fmt.Sprintf(`a size such as "1280x800", with sides from %d to %d`, least, most)
	text, ok := b.word(name, expected)
	if !ok {
		return false
	}
	w, h, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x").Replace(text), "x")
	width, _ := strconv.Atoi(strings.TrimSpace(w))
	height, _ := strconv.Atoi(strings.TrimSpace(h))
	if min(width, height) < least || max(width, height) > most {
		return b.invalid(name, text, expected)
	}
	*into = Size{width, height}
	return true
}

// amount reads a number of bytes. As in QEMU and tmpfs, a unit of one letter is binary.
func (b *block) amount(name string, into *int64, leastMiB int64) bool {
	expected := fmt.Sprintf(`an amount of at least %dMiB, such as "512MiB" or "2GiB"`, leastMiB)
	text, ok := b.word(name, expected)
	if !ok {
		return false
	}
	units := map[string]float64{
		"m": 1 << 20, "mi": 1 << 20, "mib": 1 << 20, "mb": 1e6,
		"g": 1 << 30, "gi": 1 << 30, "gib": 1 << 30, "gb": 1e9,
		"t": 1 << 40, "ti": 1 << 40, "tib": 1 << 40, "tb": 1e12,
	}
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	n, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	n *= units[strings.ToLower(text[len(digits):])]
	if err != nil || math.IsNaN(n) || n < float64(leastMiB<<20) || n > 1<<50 {
		return b.invalid(name, text, expected)
	}
	*into = int64(n)
	return true
}

// location reads a path on this machine, and makes it absolute.
func (b *block) location(name string, into *string) bool {
	var text string
	if !b.text(name, &text) {
		return false
	}
	path, err := absolute(b.dir(), text)
	if err != nil {
		b.failAt(name, "%v", err)
		return false
	}
	*into = path
	return true
}

// address reads a URL. It is never quoted, since URLs carry keys.
func (b *block) address(name string, into *string, schemes ...string) bool {
	var text string
	if !b.text(name, &text) {
		return false
	}
	u, err := url.Parse(text)
	if err != nil || !slices.Contains(schemes, u.Scheme) || u.Hostname() == "" {
		b.failAt(name, "must be a URL that starts with %s:// and names a host", strings.Join(schemes, ":// or "))
		return false
	}
	*into = text
	return true
}

// list reads a list of texts. An empty list is stored as such, not as nil.
func (b *block) list(name string, into *[]string) bool {
	value, ok := b.value(name, cty.List(cty.String), `a list of texts, such as ["one", "two"]`)
	if !ok {
		return false
	}
	items := []string{}
	for _, item := range value.AsValueSlice() {
		items = append(items, item.AsString())
	}
	if slices.ContainsFunc(items, hasNUL) {
		b.failAt(name, "has a NUL character")
		return false
	}
	*into = items
	return true
}

// command reads a program and its arguments. A program without a slash is left for PATH.
func (b *block) command(name string, into *[]string) bool {
	var words []string
	if !b.list(name, &words) {
		return false
	}
	if len(words) == 0 || words[0] == "" || hasControl(words[0]) {
		b.failAt(name, `must start with a program, as in ["program", "argument"]; a backslash is written \\`)
		return false
	}
	if strings.Contains(filepath.ToSlash(words[0]), "/") {
		program, err := absolute(b.dir(), words[0])
		if err != nil {
			b.failAt(name, "%v", err)
			return false
		}
		words[0] = program
	}
	*into = words
	return true
}

// commands reads a list of commands for a desktop, where their programs are looked up.
func (b *block) commands(name string, into *[][]string) bool {
	const expected = `a list of commands, each a list itself, such as [["chromium", "https://example.com"]]`
	value, ok := b.value(name, cty.List(cty.List(cty.String)), expected)
	if !ok {
		return false
	}
	var commands [][]string
	for _, command := range value.AsValueSlice() {
		var words []string
		for _, word := range command.AsValueSlice() {
			if word.IsNull() || hasNUL(word.AsString()) {
				b.failAt(name, "has null or a NUL character")
				return false
			}
			words = append(words, word.AsString())
		}
		if len(words) == 0 || words[0] == "" {
			b.failAt(name, "must be %s", expected)
			return false
		}
		commands = append(commands, words)
	}
	*into = commands
	return true
}

// table reads names with their texts, each pair of which check accepts. An empty table is stored as nil.
func (b *block) table(name string, into *map[string]string, check func(key, value string) error) bool {
	value, ok := b.value(name, cty.Map(cty.String), `names with texts, such as { NAME = "text" }`)
	if !ok || value.LengthInt() == 0 {
		return ok
	}
	values := value.AsValueMap()
	table := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		table[key] = values[key].AsString()
		if err := check(key, table[key]); err != nil {
			b.failAt(name, "%v", err)
			ok = false
		}
	}
	if ok {
		*into = table
	}
	return ok
}

// object reads any object as JSON with sorted keys. An empty one is stored as empty text.
func (b *block) object(name string, into *string) bool {
	const expected = `an object, such as { locale = "en_GB" }`
	value, ok := b.value(name, cty.DynamicPseudoType, expected)
	if !ok {
		return false
	}
	text, err := ctyjson.Marshal(value, value.Type())
	if err != nil || text[0] != '{' {
		b.failAt(name, "must be %s", expected)
		return false
	}
	if value.LengthInt() > 0 {
		*into = string(text)
	}
	return true
}

// references reads a list of names, each of which must be declared, and given once.
func (b *block) references(name string, into *[]string, kind string, declared []string) bool {
	if !b.list(name, into) {
		return false
	}
	items, _ := hcl.ExprList(b.body.Attributes[name].Expr)
	for i, item := range *into {
		at := b.body.Attributes[name].NameRange
		if len(items) == len(*into) {
			at = items[i].Range()
		}
		if !slices.Contains(declared, item) {
			b.problem(at, "%s: unknown %s %s; %s", b, kind, b.quote(name, item), advice(item, declared))
		} else if slices.Contains((*into)[:i], item) {
			b.problem(at, "%s: %s %q is listed twice", b, kind, item)
		}
	}
	return true
}

// refuseEmpty is for a list whose absence allows all.
func (b *block) refuseEmpty(name string, list []string) {
	if list != nil && len(list) == 0 {
		b.failAt(name, "is empty, which would allow none; leave it out to allow all")
	}
}

func hasControl(text string) bool { return strings.ContainsFunc(text, unicode.IsControl) }

func hasNUL(text string) bool { return strings.ContainsRune(text, 0) }

// onlyOf reports whether text has nothing but ASCII letters, digits and the characters of others.
func onlyOf(text, others string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(others, r)
	})
}

package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/deskhost/deskhost/host/internal/config/textfile"
)

const (
	maxFileSize = 1 << 20
	maxNesting  = 100
)

// file is one HCL file being read, with the problems found so far.
type file struct {
	name     string // as the user gave it
	path     string // absolute
	context  *hcl.EvalContext
	problems []Problem
}

// open parses a file and returns its outermost block.
func open(name string) (*block, error) {
	text, err := textfile.Read(name, maxFileSize)
	if err != nil {
		return nil, err
	}
	return parse(name, text)
}

func parse(name string, text []byte) (*block, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	f := &file{name: name, path: path, context: &hcl.EvalContext{Functions: map[string]function.Function{"env": envFunction()}}}
	if f.checkTokens(text); f.problems != nil {
		return nil, f.err()
	}
	parsed, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	f.report(diags)
	// After any other fault the tree is a guess, and checking it would report what is not there.
	if slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return d.Summary != "Attribute redefined" }) {
		if looksForeign(name) {
			f.problems = []Problem{{Line: 1, Text: "this is not HCL; `host import FILE` converts an mcpServers JSON file, Codex's config.toml or a UFO mcp.yaml"}}
		}
		return nil, f.err()
	}
	return &block{file: f, body: parsed.Body.(*hclsyntax.Body), at: hcl.Range{Start: hcl.InitialPos}}, nil
}

func looksForeign(name string) bool {
	return slices.Contains([]string{".json", ".jsonc", ".toml", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(name)))
}

// checkTokens refuses nesting that would exhaust the stack of HCL's recursive parser,
// and names the invisible characters that come with text copied from a page.
func (f *file) checkTokens(text []byte) {
	tokens, _ := hclsyntax.LexConfig(text, f.name, hcl.InitialPos)
	depth, signs := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(0, depth-1)
		case hclsyntax.TokenBang, hclsyntax.TokenMinus:
			signs++
		case hclsyntax.TokenIdent:
			signs = 0
		case hclsyntax.TokenNumberLit:
			signs = 0
			// An unquoted id such as 12e45678901 is a number, which would take minutes to write out.
			if _, exponent, _ := bytes.Cut(bytes.ToLower(t.Bytes), []byte("e")); len(bytes.TrimLeft(exponent, "+-")) > 3 {
				f.problem(t.Range, "this number is out of range; if it is text, put it in double quotes")
			}
		case hclsyntax.TokenLessThan:
			if bytes.HasPrefix(text[t.Range.Start.Byte:], []byte("<<")) {
				f.problem(t.Range, "a heredoc starts as <<EOT, with nothing after it on its line, not even a space")
			}
		case hclsyntax.TokenInvalid:
			if string(t.Bytes) == "\u00a0" {
				f.problem(t.Range, "this line has a no-break space (U+00A0); replace it with an ordinary space")
			}
		}
		if depth+signs > maxNesting {
			f.problem(t.Range, "this is nested more than %d deep", maxNesting)
			return
		}
	}
}

func envFunction() function.Function {
	return function.New(&function.Spec{
		Params:   []function.Parameter{{Name: "name", Type: cty.String}},
		VarParam: &function.Parameter{Name: "default", Type: cty.String},
		Type:     function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if len(args) > 2 {
				return cty.NilVal, errors.New(`env takes a name and at most one default: env("NAME", "default")`)
			}
			name := args[0].AsString()
			if value, ok := os.LookupEnv(name); ok {
				return cty.StringVal(value), nil
			}
			if len(args) == 2 {
				return args[1], nil
			}
			if slices.ContainsFunc(os.Environ(), func(v string) bool { return name != "" && strings.HasSuffix(v, "="+name) }) {
				return cty.NilVal, errors.New("env takes a variable's name, and was given a variable's value")
			}
			return cty.NilVal, fmt.Errorf(`the environment variable %s is not set; set it, or give a default: env(%[1]q, "...")`, name)
		},
	})
}

func (f *file) dir() string { return filepath.Dir(f.path) }

// absolute resolves a path against dir, and a leading ~ against the user's home.
func absolute(dir, path string) (string, error) {
	switch slashed := filepath.ToSlash(path); {
	case slashed == "~" || strings.HasPrefix(slashed, "~/"):
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("starts with ~, but %w", err)
		}
		return filepath.Join(home, path[1:]), nil
	case filepath.IsAbs(path), strings.HasPrefix(path, "/"): // on Windows, the second is a path in a Linux desktop
		return path, nil
	}
	return filepath.Join(dir, path), nil
}

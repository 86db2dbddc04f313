package protocol

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

// The suite fails on a failure that is not listed as expected, and on a listed one that passes.
func TestConformance(t *testing.T) {
	for revision, server := range fixtures {
		t.Run(revision, func(t *testing.T) {
			h := start(t, mount("fixture", node(t, server))+"server {\n  listen = \"127.0.0.1:0\"\n  auth = false\n}\n", "fixture")
			out := run(t, h.Dir, h.Env, node(t, "conformance.js", "server", "--url", h.URL,
				"--suite", "all", "--spec-version", revision, "--expected-failures", expectedFailures(t, revision)))
			hosttest.Contains(t, out, "✓ tools-list", "✓ tools-call-with-progress", "✓ dns-rebinding-protection", "✓ resources-templates-read")
		})
	}
}

// The suite would start all its clients at once, so each scenario is run by itself.
func TestConformanceAsAClient(t *testing.T) {
	_, list, _ := strings.Cut(run(t, "", nil, node(t, "conformance.js", "list")), "Client scenarios")
	list, _, _ = strings.Cut(list, "\n\n")
	scenarios := regexp.MustCompile(`- (\S+) \[.*(20[-\d]+)\]`).FindAllStringSubmatch(list, -1) // each with its newest revision
	if len(scenarios) < 30 {
		t.Fatalf("the suite lists only:%s", list)
	}
	driver := strings.Join(node(t, "conformance-client.js", hosttest.Binary(t)), " ")
	for _, s := range scenarios {
		if s[1] == "sse-retry" { // it times a pause to 200 ms
			continue
		}
		t.Run(s[1], func(t *testing.T) {
			hosttest.Contains(t, run(t, t.TempDir(), nil, node(t, "conformance.js", "client", "--command", driver, "--timeout", "170000",
				"--scenario", s[1], "--spec-version", s[2], "--expected-failures", expectedFailures(t, "client"))), "Baseline check passed")
		})
	}
}

func expectedFailures(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", "expected-failures-"+name+".yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

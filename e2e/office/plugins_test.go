package office

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/deskhost/deskhost/e2e/hosttest"
)

func TestBothPluginsAddUnder6KBToTheToolList(t *testing.T) {
	t.Parallel()
	size := func(c *hosttest.Client) int {
		list, err := c.ListTools(t.Context(), nil)
		check(t, err)
		text, err := json.Marshal(list.Tools)
		check(t, err)
		return len(text)
	}
	added := size(start(t).Client) - size(hosttest.Start(t, hosttest.Bundled).Connect(t))
	t.Logf("they add %d bytes", added)
	if added < 1000 || added >= 6000 {
		t.Errorf("they add %d bytes", added)
	}
}

func TestReadFilesThatAreNotOpen(t *testing.T) {
	t.Parallel()
	d := start(t, shell)
	d.do(t, "read_document", args{"path": inside + "awkward.fods", "offset": 2}, "  2\tunseen\t\n  3\t2024-02-29\t2.5\nsheet")
	var left struct{ Stdout string }
	d.Call(t, "execute_command", args{"command": "cat /proc/[0-9]*/comm | grep soffice; ls /tmp | grep -i -e office -e OSL"}).Decode(t, &left)
	equal(t, "what is left of the LibreOffice that read it", left.Stdout, "")

	d.write(t, "broken.pdf", []byte("no PDF"))
	d.write(t, "broken.docx", []byte("no document"))
	d.Fail(t, "read_document", args{"path": inside + "broken.pdf"}, "cannot be read as a PDF")
	d.Fail(t, "read_document", args{"path": inside + "broken.docx"}, "damaged")
	d.Fail(t, "read_document", args{"path": inside + "missing.odt"}, "there is no file")
	d.Fail(t, "read_document", args{"path": "/etc/hosts"}, "not a document")
	files, err := os.ReadDir(d.dir)
	check(t, err)
	for _, file := range files {
		if strings.Contains(file.Name(), "lock") {
			t.Errorf("%s was left", file.Name())
		}
	}
}

func TestDoctorNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	const plugins = `
plugin "data_collection" "officecollector" { builtin = "officecollector" }
plugin "action" "officeexec" { builtin = "officeexec" }
`
	ready := hosttest.Prepare(t, plugins)
	hosttest.Contains(t, ready.Run(t, "doctor", ready.Config), "ok    plugin officecollector", "ok    plugin officeexec")

	empty, err := os.MkdirTemp("", "empty")
	check(t, err)
	defer os.Remove(empty)
	check(t, os.Chmod(empty, 0o755))
	bare := hosttest.Start(t, plugins+`
desktop "xvfb" {
  warm    = 0
  network = "none"
  mount {
    source = "`+empty+`"
    target = "/usr/lib/python3/dist-packages"
  }
}`)
	report, err := bare.Try(t, "doctor", bare.Config)
	if err == nil {
		t.Error("doctor passed a desktop without the binding")
	}
	hosttest.Contains(t, report, "FAIL  plugin officeexec", "python3-uno")
	bare.Connect(t).Fail(t, "read_document", args{"path": "a.odt"}, "python3-uno")
}

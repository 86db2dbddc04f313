package console

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
	"github.com/deskhost/deskhost/internal/poll"
)

func TestFilesGoUpAndDown(t *testing.T) {
	inBrowsers(t, func(t *testing.T, u *profile) {
		h := Start(t, Bundled+`plugin "action" "shell" { builtin = "shell" }`)
		agent := h.Connect(t)
		agent.Call(t, "execute_command", Args{"command": "mkdir -p out/sub && printf made >out/sub/made.txt && ln -s /etc/passwd out/link"})
		p := u.open(link(t, h))
		p.click(".tile")
		p.shows(".hint", "Live")
		p.click(".files")

		eval[any](p, `(() => {
			const chosen = new DataTransfer();
			chosen.items.add(new File(["Zoë"], "a <b>&.txt"));
			Object.assign(document.querySelector(".upload"), { files: chosen.files }).dispatchEvent(new Event("change"));
		})()`)
		p.shows(".transfer .outcome", "Uploaded to /home/agent/a <b>&.txt")
		if got := agent.Call(t, "read_file", Args{"path": "a <b>&.txt"}).Text; got != "Zoë" {
			t.Errorf("the desktop has %q", got)
		}

		download := func(path, outcome string) {
			eval[any](p, `document.querySelector(".path").value = %q`, path)
			p.click(".fetch")
			p.shows(".transfer .outcome", outcome)
		}
		download("missing", "no such file")
		download("out/sub/made.txt", "Downloaded made.txt")
		download("~/out/", "Downloaded out.zip")
		p.shoot("files")
		downloads := filepath.Join(u.browser.dir, "Downloads")
		poll.Until(t, "the file is saved", func() bool {
			text, _ := os.ReadFile(filepath.Join(downloads, "made.txt"))
			return string(text) == "made"
		})
		poll.Until(t, "the folder is saved, without its link", func() bool {
			folder, err := zip.OpenReader(filepath.Join(downloads, "out.zip"))
			if err != nil {
				return false
			}
			defer folder.Close()
			return len(folder.File) == 2 && folder.File[1].Name == "sub/made.txt"
		})
	})
}

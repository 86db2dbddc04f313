package snapshots

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/deskhost/deskhost/e2e/hosttest"
)

func shop(title string) string {
	return `desktop "xvfb" {
  name    = "shop"
  screen  = "800x600"
  network = "none"
  max     = 2
  setup   = [["sh", "-c", "echo ` + title + ` >first"], ["sh", "-c", "exec xterm -T $(cat first)"]]
}
`
}

func TestBlocksAreChosenPreparedAndReloaded(t *testing.T) {
	h := Start(t, Bundled+shell+block("max = 1")+shop("one"))
	c := h.Connect(t)
	awaitStats(t, c, "the shop has a spare", func(s stats) bool { return s.Desktops["shop"].Warm == 1 })
	if spare := h.Processes("xterm -T one"); len(spare) != 1 {
		t.Fatalf("the spare's applications are %v", spare)
	}

	plain, chosen := session{c, "plain"}, session{c, "chosen"}
	byURL := session{h.Connect(t, Dial{Path: "?desktop=shop"}), "by-url"}
	Contains(t, chosen.call(t, "start_session", Args{"desktop": "shop"}), `"desktop":"shop"`)
	for _, s := range []session{chosen, byURL} {
		Contains(t, s.call(t, "list_windows", nil), `"one"`)
		Contains(t, s.call(t, "screenshot", nil), "800x600")
	}
	plain.want(t, "ls", "")
	plain.fail(t, "start_session", Args{"desktop": "shop"}, "has a desktop already")
	plain.fail(t, "start_session", Args{"desktop": "shpo"}, "the desktops are: default, shop")
	req, _ := http.NewRequest(http.MethodPost, h.URL+"?desktop=shpo", strings.NewReader("{}"))
	req.Header.Set("Authorization", "Bearer "+h.Token)
	if resp, err := http.DefaultClient.Do(req); err != nil || resp.Body.Close() != nil || resp.StatusCode != http.StatusNotFound {
		t.Errorf("an unknown desktop in the URL gave %v, %v", resp, err)
	}

	h.WriteConfig(t, Bundled+shell+shop("two")+block(`name = "broken"`+"\n"+`setup = [["no-such-program"]]`))
	Contains(t, h.Run(t, "admin", "reload"), `changed desktop "shop"`, `added desktop "broken"`, `removed desktop "default"`)
	plain.want(t, "echo alive", "alive")
	chosen.want(t, "cat first", "one")
	byURL.call(t, "cleanup_session", nil)
	session{c, "later"}.want(t, "cat first", "two")
	session{c, "sorry"}.fail(t, "start_session", Args{"desktop": "broken"}, `setup of desktop "broken"`, "no-such-program")
}

func TestAReloadLeavesASessionTheSettingsOfItsDesktop(t *testing.T) {
	h := Start(t, shell+block(""))
	s := session{h.Connect(t), "s"}
	s.sh(t, "head -c 40000000 /dev/zero >file")
	h.WriteConfig(t, shell+block(`temp_size = "32MiB"`))
	h.Run(t, "admin", "reload")
	Contains(t, s.call(t, "save_desktop", Args{"name": "large"}), "38.1 MiB")
}

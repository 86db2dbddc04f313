package apps

import (
	"strings"
	"testing"
)

func TestReopenKeepsSettingsAndLeavesTabsToTheBrowser(t *testing.T) {
	for launched, want := range map[string]string{
		"mousepad notes.txt": "mousepad notes.txt",
		"/usr/bin/chromium --lang=de --new-window https://example.com": "/usr/bin/chromium --lang=de --restore-last-session --hide-crash-restore-bubble",
		"chromium --restore-last-session --hide-crash-restore-bubble":  "chromium --restore-last-session --hide-crash-restore-bubble",
		"firefox-esr --profile work page.html":                         "firefox-esr --profile work",
		"soffice --calc sums.ods":                                      "soffice --calc sums.ods --norestore",
		"chromedriver page":                                            "chromedriver page",
	} {
		command := strings.Fields(launched)
		if got := strings.Join(HabitsOf(command[0]).Reopen(command), " "); got != want {
			t.Errorf("%s is reopened as %s", launched, got)
		}
	}
}

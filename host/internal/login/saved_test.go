package login

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestAVersion1FileIsRenewedOnceForAllItsUsers(t *testing.T) {
	t.Setenv("DESKHOST_STATE_DIR", t.TempDir())
	var issued, refusing atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		got := strings.Join([]string{r.FormValue("grant_type"), r.FormValue("refresh_token"), r.FormValue("resource"), r.FormValue("client_secret")}, " ")
		if got != fmt.Sprintf("refresh_token refresh-%d https://crm.example.com/mcp a-secret", issued.Load()) || refusing.Load() > 0 {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"error":"invalid_grant","error_description":%q}`, got)
			return
		}
		fmt.Fprintf(w, `{"access_token":"access-%d","refresh_token":"refresh-%[1]d","token_type":"Bearer","expires_in":3600}`, issued.Add(1))
	}))
	defer server.Close()
	s, _ := For("https://crm.example.com/mcp")
	text, err := os.ReadFile("testdata/v1.json")
	if err != nil || os.MkdirAll(filepath.Dir(s.path), 0o700) != nil || os.WriteFile(s.path, []byte(strings.Replace(string(text), "TOKEN_URL", server.URL, 1)), 0o600) != nil {
		t.Fatal("cannot write the file", err)
	}

	for _, c := range [][2]string{{"", "access-1"}, {"access-1", "access-2"}, {"access-1", "access-2"}} {
		var all sync.WaitGroup
		for range 8 {
			all.Go(func() {
				if token, err := s.Token(t.Context(), c[0]); token != c[1] || err != nil {
					t.Errorf("with %q rejected: got %q, %v", c[0], token, err)
				}
			})
		}
		all.Wait()
	}
	if info, err := os.Stat(s.path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v: %v", info, err)
	}
	refusing.Store(1)
	if _, err := s.Token(t.Context(), "access-2"); err == nil || !strings.Contains(err.Error(), "invalid_grant") || strings.Contains(err.Error(), "refresh-") {
		t.Errorf("a refusal reads: %v", err)
	}
	other, _ := For("https://crm.example.com/other")
	if token, err := other.Token(t.Context(), ""); token != "" || err != nil {
		t.Errorf("another address gets %q, %v", token, err)
	}
}

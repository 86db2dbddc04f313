package link

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/deskhost/deskhost/internal/version"
)

// The marks differ so that a stream which echoes is not taken for a desktop.
// They and the greeting must never change: they are how releases tell each other apart.
const (
	hostMark    = "DESKHOST-HOST "
	desktopMark = "DESKHOST-DESKTOP "
)

// maxBanner bounds what a login script or a booting kernel may print before the greeting.
const maxBanner = 1 << 20

type greeting struct {
	Version, Arch string
	OS            string `json:",omitempty"` // only of a Windows desktop; all others are Linux
}

func greet(w io.Writer, mark string) error {
	g := greeting{Version: version.Number, Arch: runtime.GOARCH}
	if mark == desktopMark && runtime.GOOS == "windows" {
		g.OS = runtime.GOOS
	}
	text, err := json.Marshal(g)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", mark, text)
	return err
}

// awaitGreeting reads through the line that holds mark, and copies what comes before to banner.
func awaitGreeting(r *bufio.Reader, mark string, banner io.Writer) (g greeting, err error) {
	var line []byte
	for range maxBanner {
		b, err := r.ReadByte()
		if err != nil {
			_, _ = banner.Write(line)
			return g, err
		}
		if line = append(line, b); b != '\n' {
			continue
		}
		// The banner's last line may lack its end.
		if _, text, found := bytes.Cut(line, []byte(mark)); found {
			if err := json.Unmarshal(text, &g); err != nil {
				return g, fmt.Errorf("its greeting is garbled: %w", err)
			}
			return g, nil
		}
		if mark == desktopMark && bytes.Contains(line, []byte(hostMark)) {
			return g, errors.New("it echoes what it is sent, as a terminal does; drop any -t from ssh or docker")
		}
		_, _ = banner.Write(line)
		line = line[:0]
	}
	return g, errors.New("it sent 1 MiB without a greeting")
}

package serve

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/deskhost/deskhost/host/internal/desktop/link"
)

//go:embed openbox.xml
var openboxConfig string

// startScreen starts the X server, and returns its DISPLAY.
func (d *desk) startScreen(ctx context.Context, opts link.Options) (string, error) {
	authority, err := d.writeFile("Xauthority", string(newAuthority()))
	if err != nil {
		return "", err
	}
	argv := []string{"Xvfb",
		"-displayfd", "1", "-auth", authority, "-nolisten", "tcp", "-noreset",
		"-screen", "0", fmt.Sprintf("%dx%dx24", opts.Screen.Width, opts.Screen.Height), "-dpi", "96",
		"-s", "0", // no screen saver
		"-extension", "GLX", // it would double the memory of an idle desktop
	}
	if opts.OwnIPC { // elsewhere every user could read the segment, and it could outlive the desktop
		argv = append(argv, "-shmem")
	}
	if d.screen, err = d.startService("the X server (Xvfb)", nil, argv...); err != nil {
		return "", err
	}
	number, err := d.screen.await(ctx)
	if err != nil {
		return "", err
	}
	if _, err := strconv.Atoi(number); err != nil {
		return "", fmt.Errorf("the X server gave %q for its display's number", number)
	}
	if opts.OwnIPC {
		go freeBlankPagesWhenIdle(d.family, d.screen.child)
	}
	return ":" + number, nil
}

// newAuthority is an Xauthority file with one fresh cookie. Its entry matches
// every address and display, since the server has yet to choose its number.
func newAuthority() []byte {
	const anyFamily = 0xffff
	cookie := make([]byte, 16)
	_, _ = rand.Read(cookie)
	entry := binary.BigEndian.AppendUint16(nil, anyFamily)
	for _, field := range []string{"", "", "MIT-MAGIC-COOKIE-1", string(cookie)} { // address, display, scheme, secret
		entry = append(binary.BigEndian.AppendUint16(entry, uint16(len(field))), field...)
	}
	return entry
}

func (d *desk) startWindowManager(ctx context.Context, display string) error {
	for name, contents := range map[string]string{"rc.xml": openboxConfig, "menu.xml": "<openbox_menu/>"} {
		if _, err := d.writeFile("config/openbox/"+name, contents); err != nil {
			return err
		}
	}
	env := []string{"DISPLAY=" + display, "XDG_CONFIG_HOME=" + d.path("config"), "XDG_CACHE_HOME=" + d.path("cache")}
	manager, err := d.startService("the window manager (openbox)", env, "openbox", "--sm-disable", "--startup", "echo ready")
	if err != nil {
		return err
	}
	for line := ""; err == nil && line != "ready"; { // it prints its warnings there too
		line, err = manager.await(ctx)
	}
	return err
}

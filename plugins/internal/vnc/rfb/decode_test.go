package rfb

import (
	"bytes"
	"compress/zlib"
	"image"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/deskhost/deskhost/plugins/internal/pixels"
)

// A script is a connection whose server has already said all that it will.
type script struct {
	net.Conn
	said  io.Reader
	heard bytes.Buffer
}

func (s *script) Read(p []byte) (int, error)       { return s.said.Read(p) }
func (s *script) Write(p []byte) (int, error)      { return s.heard.Write(p) }
func (s *script) Close() error                     { return nil }
func (s *script) SetWriteDeadline(time.Time) error { return nil }

func serverInit(width, height uint16) []byte { return pack(width, height, [16]byte{}, uint32(0)) }

func update(areas ...[]byte) []byte {
	return pack(uint16(0), uint16(len(areas)), slices.Concat(areas...))
}

func area(x, y, width, height uint16, encoding int32, data ...any) []byte {
	return append(pack(x, y, width, height, encoding), pack(data...)...)
}

// zipper returns a function that gives the next piece of one zlib stream, with its length.
func zipper() func(...byte) []byte {
	var piece bytes.Buffer
	w := zlib.NewWriter(&piece)
	return func(data ...byte) []byte {
		defer piece.Reset()
		_, _ = w.Write(data)
		_ = w.Flush()
		return pack(uint32(piece.Len()), piece.Bytes())
	}
}

func cutText(flags uint32, data []byte) []byte {
	return pack(byte(3), [3]byte{}, int32(-4-len(data)), flags, data)
}

// play returns the connection after the server's messages, and the error that ended it.
func play(messages ...[]byte) (*Conn, error) {
	s := &script{said: bytes.NewReader(slices.Concat(messages...))}
	c, d := newConn(s, new(Picture)), &decoder{reader: newReader(s), mostPixels: 1 << 16}
	defer c.Close()
	c.serve(d)
	return c, d.err
}

// drawing writes each pixel as the letter that is its blue.
func drawing(p *Picture) string {
	f := p.Since(0).Apply(pixels.Frame{})
	rows := make([]string, f.Size.Y)
	for i := 0; i < len(f.Pix); i += 4 {
		rows[i/4/f.Size.X] += string(max(f.Pix[i], '.'))
	}
	return strings.Join(rows, " ")
}

// raw is the pixels that drawing writes so.
func raw(letters string) (pix []byte) {
	for _, letter := range []byte(letters) {
		pix = append(pix, letter, 0, 0, 0)
	}
	return pix
}

func goodUpdates() map[string][]byte {
	tile := func(data ...byte) []byte { return update(area(0, 0, 3, 2, encodingZRLE, zipper()(data...))) }
	letters, next := update(area(0, 0, 3, 2, encodingRaw, raw("abcdef"))), zipper()
	return map[string][]byte{
		"abc def": letters,
		"abc dab": append(letters[:len(letters):len(letters)], update(area(1, 1, 2, 1, encodingCopy, uint16(0), uint16(0)))...),
		"aab dde": append(letters[:len(letters):len(letters)], update(area(1, 0, 2, 2, encodingCopy, uint16(0), uint16(0)))...),
		"ghi jkl": tile(0, 'g', 0, 0, 'h', 0, 0, 'i', 0, 0, 'j', 0, 0, 'k', 0, 0, 'l', 0, 0),
		"aaa aaa": tile(1, 'a', 0, 0),
		"aba bba": tile(2, 'a', 0, 0, 'b', 0, 0, 0b010_00000, 0b110_00000),
		"cba abc": tile(3, 'a', 0, 0, 'b', 0, 0, 'c', 0, 0, 0b10_01_00_00, 0b00_01_10_00),
		"eda bce": tile(5, 'a', 0, 0, 'b', 0, 0, 'c', 0, 0, 'd', 0, 0, 'e', 0, 0, 0x43, 0x00, 0x12, 0x40),
		"aaa abb": tile(128, 'a', 0, 0, 3, 'b', 0, 0, 1),
		"baa aab": tile(130, 'a', 0, 0, 'b', 0, 0, 1, 128, 3, 1),
		"xxx .yy": update(area(0, 0, 3, 1, encodingZRLE, next(1, 'x', 0, 0)), area(1, 1, 2, 1, encodingZRLE, next(1, 'y', 0, 0))),
		"p p q": slices.Concat(letters, update(area(0, 0, 1, 3, encodingDesktopSize)), update(area(0, 0, 1, 3, encodingRaw, raw("pqr"))),
			update(area(0, 1, 1, 2, encodingCopy, uint16(0), uint16(0)))),
		"mn. ...": pack([]byte{2, 1, 0, 0, 0, 0, 1}, [6]byte{}, uint16(0), uint16(0xffff), // a bell and a colour map come first
			area(0, 0, 9, 1, encodingCursor, [38]byte{}), area(0, 0, 2, 1, encodingRaw, raw("mn")), area(0, 0, 0, 0, encodingLastRect)),
		// Neither half an update nor a resized screen that is not drawn yet is shown.
		"zzz zzz": slices.Concat(tile(1, 'z', 0, 0), update(area(0, 0, 5, 5, encodingDesktopSize)), letters[:len(letters)-1]),
	}
}

func TestUpdatesAreDecoded(t *testing.T) {
	for want, messages := range goodUpdates() {
		c, err := play(serverInit(3, 2), messages)
		if got := drawing(c.picture); got != want || !strings.Contains(explain(err).Error(), "closed the connection") {
			t.Errorf("the picture is %q after %v, want %q", got, err, want)
		}
	}
}

func badMessages() map[string][]byte {
	tile := func(data ...byte) []byte { return update(area(0, 0, 3, 2, encodingZRLE, zipper()(data...))) }
	return map[string][]byte{
		"a message of type 9":            {9},
		"(2,0)-(4,1) is off the screen":  update(area(2, 0, 2, 1, encodingRaw)),
		"(9,9)-(9,10) is off the screen": update(area(9, 9, 0, 1, encodingRaw)),
		"(0,1)-(3,3) is off the screen":  update(area(0, 0, 3, 2, encodingCopy, uint16(0), uint16(1))),
		"the encoding 7":                 update(area(0, 0, 1, 1, 7)),
		"a screen of 65535x65535":        update(area(0, 0, 65535, 65535, encodingDesktopSize)),
		"a screen of 0x5":                update(area(0, 0, 0, 5, encodingDesktopSize)),
		"a pointer of":                   update(area(0, 0, 5000, 5000, encodingCursor)),
		"4294967295 bytes":               update(area(0, 0, 1, 1, encodingZRLE, uint32(1<<32-1))),
		"invalid header":                 update(area(0, 0, 1, 1, encodingZRLE, uint32(2), []byte("no"))),
		"unexpected EOF":                 tile(0, 1, 2),
		"a tile of kind 129":             tile(129, 0, 0, 0),
		"colour 3 of 3":                  tile(3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff),
		"a run beyond its tile":          tile(128, 0, 0, 0, 255, 255),
		"a clipboard of 2147483648":      pack(byte(3), [3]byte{}, uint32(1<<31)),
		"without flags":                  pack(byte(3), [3]byte{}, int32(-1)),
	}
}

func TestMalformedMessagesEndTheConnection(t *testing.T) {
	for want, message := range badMessages() {
		if _, err := play(serverInit(3, 2), message); !strings.Contains(err.Error(), "broke the protocol") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheClipboardIsReadInEachForm(t *testing.T) {
	provide := func(data ...any) []byte { return cutText(actionProvide|formatText, zipper()(pack(data...)...)[4:]) }
	for want, message := range map[string][]byte{
		"has not told":    nil,
		"Zoë":             pack(byte(3), [3]byte{}, uint32(3), []byte("Zo\xeb")),
		"日本":              pack(byte(3), [3]byte{}, uint32(6), []byte("日本")),
		"a\nb":            provide(uint32(5), []byte("a\r\nb\x00")),
		"does not decode": provide(uint32(50), []byte("short")),
		"more than 8 MiB": provide(uint32(1<<32 - 1)),
		"holds more than": pack(byte(3), [3]byte{}, uint32(maxClipboard+1), make([]byte, maxClipboard+1)),
	} {
		c, _ := play(serverInit(3, 2), message)
		if text, err := c.Text(t.Context()); err == nil && text != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %q and %v, want %q", text, err, want)
		}
	}
}

func FuzzMessages(f *testing.F) {
	for _, seeds := range []map[string][]byte{goodUpdates(), badMessages()} {
		for _, seed := range seeds {
			f.Add(append(serverInit(3, 2), seed...))
		}
	}
	f.Add(slices.Concat(serverInit(1, 1), cutText(1<<29-1, nil), cutText(actionNotify|formatText, nil), cutText(actionProvide|formatText, deflateText("a"))))
	f.Fuzz(func(t *testing.T, said []byte) {
		c, _ := play(said)
		if all := c.picture.Since(0); len(all.Pix) != 4*all.Size.X*all.Size.Y || len(all.Pix) > 4<<16 {
			t.Errorf("a picture of %v has %d bytes", all.Size, len(all.Pix))
		}
	})
}

// FuzzTiles gets past zlib, which a mutated stream seldom does.
func FuzzTiles(f *testing.F) {
	f.Add(uint8(2), uint8(1), []byte{130, 'a', 0, 0, 'b', 0, 0, 1, 128, 3, 1})
	f.Add(uint8(64), uint8(0), []byte{1, 'a', 0, 0, 2, 0, 0, 0, 'b', 0, 0, 128})
	zip := zlib.NewWriter(nil)
	f.Fuzz(func(t *testing.T, lastX, lastY uint8, tiles []byte) {
		var piece bytes.Buffer
		zip.Reset(&piece)
		_, _ = zip.Write(tiles)
		_ = zip.Flush()
		width, height := uint16(lastX%130)+1, uint16(lastY%130)+1
		c, _ := play(serverInit(width+1, height), update(area(0, 0, width, height, encodingZRLE, uint32(piece.Len()), piece.Bytes())))
		if screen := c.picture.frame; screen.Pix != nil {
			beside := screen.Crop(image.Rect(int(width), 0, int(width)+1, int(height)))
			if slices.Max(beside.Pix) != 0 {
				t.Error("pixels beside the area were drawn")
			}
		}
	})
}

package capture

import (
	"image"

	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"

	"github.com/deskhost/deskhost/plugins/internal/linux/x11"
)

// segment is memory into which the X server copies the screen, some thirty
// times faster than it sends it through the socket. It is passed as a
// descriptor because System V segments do not cross IPC namespaces.
type segment struct {
	conn   *x11.Conn
	id     shm.Seg
	memory []byte
}

func newSegment(c *x11.Conn, size int) (*segment, error) {
	if _, err := c.Extension("MIT-SHM"); err != nil {
		return nil, err
	}
	id, err := shm.NewSegId(c.X)
	if err != nil {
		return nil, err
	}
	file, memory, err := mapMemory(size)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := c.WithFile(file, func() error { return shm.AttachFdChecked(c.X, id, false).Check() }); err != nil {
		unmapMemory(memory)
		return nil, err
	}
	return &segment{conn: c, id: id, memory: memory}, nil
}

func (s *segment) fill(area image.Rectangle) error {
	_, err := shm.GetImage(s.conn.X, xproto.Drawable(s.conn.Root), int16(area.Min.X), int16(area.Min.Y), uint16(area.Dx()), uint16(area.Dy()),
		allPlanes, xproto.ImageFormatZPixmap, s.id, 0).Reply()
	return err
}

func (s *segment) close() {
	shm.Detach(s.conn.X, s.id)
	unmapMemory(s.memory)
}

package mount

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"
	"slices"

	"github.com/deskhost/deskhost/host/internal/mcpwire"
)

// readLine returns the next line with its end, in memory of its own.
// For a line that outgrows maxReply it returns errTooLarge, with the line's start and the last
// that it read; unless that ends the line, the rest is still to be read.
func readLine(r *bufio.Reader) ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := r.ReadSlice('\n')
		if size += len(piece); size > maxReply {
			return slices.Concat(pieces[0], pieces[len(pieces)-1], piece), errTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(append(pieces, piece), nil), err
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
}

// skipLine reads on to the end of an overlong line, unless that seems endless, and keeps both its ends.
func skipLine(r *bufio.Reader, line []byte) ([]byte, error) {
	const kept = 128
	for skipped := 0; !bytes.HasSuffix(line, []byte("\n")); {
		piece, err := r.ReadSlice('\n')
		if skipped += len(piece); skipped > 3*maxReply || err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, errTooLarge
		}
		line = append(append(line[:kept], line[len(line)-kept:]...), piece...)
	}
	return line, nil
}

var (
	leadingID  = regexp.MustCompile(`^\{\s*(?:"jsonrpc"\s*:\s*"2.0"\s*,\s*)?"id"\s*:\s*(\d+)`)
	trailingID = regexp.MustCompile(`"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2.0"\s*)?\}\s*$`)
)

// likelyIDs returns what may be the id of a line that cannot be parsed: servers write it before or after the result.
func likelyIDs(line []byte) (ids [][]byte) {
	const window = 100
	if !mcpwire.IsObject(line) {
		return nil
	}
	if match := leadingID.FindSubmatch(line[:min(window, len(line))]); match != nil {
		ids = append(ids, match[1])
	}
	if match := trailingID.FindSubmatch(line[max(0, len(line)-window):]); match != nil {
		ids = append(ids, match[1])
	}
	return ids
}

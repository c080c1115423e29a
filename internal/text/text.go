// Package text reads the text files that users bring, however their editor or
// spreadsheet saved them, and helps to name what they mistyped.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Units for size limits.
const (
	KiB = 1 << 10
	MiB = 1 << 20
)

// Read returns the contents of a file as UTF-8 with no byte order mark and
// with every line ending in "\n". UTF-16 is recognized by its mark. A file of
// more than limit bytes is refused before it is read. Errors begin with path.
func Read(path string, limit int64) ([]byte, error) {
	data, err := read(path, limit)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

func read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, tooLarge(limit)
	}
	// A pipe has no size, so the limit also applies while reading. Room that is
	// never filled costs less than a buffer that doubles.
	size := info.Size()
	if !info.Mode().IsRegular() {
		size = limit
	}
	source := &io.LimitedReader{R: file, N: limit + 1}
	buffer := bytes.NewBuffer(make([]byte, 0, size+1+bytes.MinRead))
	if _, err := buffer.ReadFrom(transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder()))); err != nil {
		return nil, err
	}
	if source.N == 0 {
		return nil, tooLarge(limit)
	}
	if bytes.IndexByte(buffer.Bytes(), 0) >= 0 {
		return nil, errors.New("not a text file: it holds NUL bytes; save it as UTF-8 text, which for a workbook means CSV, or unpack it if it is an archive")
	}
	return unifyLineEnds(buffer.Bytes()), nil
}

func tooLarge(limit int64) error {
	size := fmt.Sprintf("%d bytes", limit)
	switch {
	case limit%MiB == 0:
		size = fmt.Sprintf("%d MiB", limit/MiB)
	case limit%KiB == 0:
		size = fmt.Sprintf("%d KiB", limit/KiB)
	}
	return fmt.Errorf("the file is larger than the limit of %s", size)
}

// unifyLineEnds turns CRLF and bare CR into LF. It works in place, because a
// table may fill much of the memory.
func unifyLineEnds(data []byte) []byte {
	unified := data[:0]
	for {
		line, rest, found := bytes.Cut(data, []byte("\r"))
		unified = append(unified, line...)
		if !found {
			return unified
		}
		unified = append(unified, '\n')
		data = bytes.TrimPrefix(rest, []byte("\n"))
	}
}

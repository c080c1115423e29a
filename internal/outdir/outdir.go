// Package outdir writes loopcheck's output files, each whole or not at all.
package outdir

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write creates or replaces a file in a folder with what fill writes, and
// returns its path. If fill fails, the folder is left as it was.
func Write(dir, name string, fill func(io.Writer) error) (string, error) {
	if !filepath.IsLocal(name) || filepath.Base(name) != name {
		return "", fmt.Errorf("%q is not a plain file name", name)
	}
	draft, err := newDraft(dir)
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // gone already, unless a worse error is being returned

	path := filepath.Join(dir, name)
	if err = cmp.Or(fill(draft), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return "", cannotWrite(path, err)
	}
	return path, nil
}

// Bytes fills a file with content that is at hand.
func Bytes(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

// JSON fills a file with a document, as loopcheck stores and prints it. One that
// may be too long to encode at once streams itself, by a WriteJSON method.
func JSON[T any](document T) func(io.Writer) error {
	return func(w io.Writer) error { return EncodeJSON(w, document) }
}

// EncodeJSON writes the text of [JSON].
func EncodeJSON[T any](w io.Writer, document T) error {
	if long, ok := any(document).(interface{ WriteJSON(io.Writer) error }); ok {
		return long.WriteJSON(w)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// Add stores a document that users may edit, and returns its path. It replaces
// nothing: if STEM.json holds something else, it takes STEM-2.json, and so on.
func Add[T any](dir, stem string, document T) (string, error) {
	var content bytes.Buffer
	if err := EncodeJSON(&content, document); err != nil {
		return "", err
	}
	for n, name := 2, stem+".json"; ; n, name = n+1, fmt.Sprintf("%s-%d.json", stem, n) {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err != nil {
			return Write(dir, name, Bytes(content.Bytes()))
		}
		if stored, _ := os.ReadFile(path); bytes.Equal(stored, content.Bytes()) {
			return path, nil
		}
	}
}

// newDraft opens a new hidden file in dir. Unlike os.CreateTemp, it leaves the
// permissions to the umask.
func newDraft(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, cannotWrite(dir, err)
	}
	draft, err := os.OpenFile(filepath.Join(dir, ".draft-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, cannotWrite(dir, err)
	}
	return draft, nil
}

// cannotWrite names the user's path in place of a draft's.
func cannotWrite(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

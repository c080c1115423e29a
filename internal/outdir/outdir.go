// Package outdir writes loopcheck's output files: whole or not at all, and
// never over something that loopcheck did not write.
//
// Each output folder has a hidden subfolder of receipts, one empty file for
// each output, named by a hash of the output's name and content. A file with no
// receipt was put there, or edited, by someone else. Receipts work for every
// file type, and need no lock between runs that share a folder.
package outdir

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const receipts = ".loopcheck"

// Prepare creates the folder and checks that the named files can be written in
// it, so that a long run fails before its work and not after.
func Prepare(dir string, names ...string) error {
	draft, err := newDraft(dir)
	if err != nil {
		return err
	}
	if err := errors.Join(draft.Close(), os.Remove(draft.Name())); err != nil {
		return cannotWrite(dir, err)
	}
	for _, name := range names {
		if _, err := currentReceipt(dir, name); err != nil {
			return err
		}
	}
	return nil
}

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
	receipt, err := receiptFor(dir, name, func(hash io.Writer) error { return fill(io.MultiWriter(draft, hash)) })
	if err = cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
		return "", cannotWrite(path, err)
	}
	old, err := currentReceipt(dir, name)
	if err != nil {
		return "", err
	}
	// The receipt comes first: a crash must not leave a file of ours without one.
	if err := os.WriteFile(receipt, nil, 0o666); err != nil {
		return "", cannotWrite(path, err)
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return "", cannotWrite(path, err)
	}
	if old != "" && old != receipt {
		_ = os.Remove(old) // a stale receipt is harmless
	}
	return path, nil
}

// WriteBytes is [Write] for content that is at hand.
func WriteBytes(dir, name string, content []byte) (string, error) {
	return Write(dir, name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// WriteJSON is [Write] for a JSON document.
func WriteJSON[T any](dir, name string, document T) (string, error) {
	return Write(dir, name, func(w io.Writer) error { return EncodeJSON(w, document) })
}

// EncodeJSON writes a document as loopcheck stores and prints it. One that may be
// too long to encode at once streams itself, by a WriteJSON method.
func EncodeJSON[T any](w io.Writer, document T) error {
	if long, ok := any(document).(interface{ WriteJSON(io.Writer) error }); ok {
		return long.WriteJSON(w)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// newDraft opens a new hidden file on the same file system as dir. Unlike
// os.CreateTemp, it leaves the permissions to the umask.
func newDraft(dir string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Join(dir, receipts), 0o777); err != nil {
		return nil, cannotWrite(dir, err)
	}
	draft, err := os.OpenFile(filepath.Join(dir, receipts, "draft-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, cannotWrite(dir, err)
	}
	return draft, nil
}

func receiptFor(dir, name string, content func(io.Writer) error) (string, error) {
	hash := sha256.New()
	hash.Write([]byte(name + "\x00"))
	err := content(hash)
	return filepath.Join(dir, receipts, hex.EncodeToString(hash.Sum(nil)[:16])), err
}

// currentReceipt returns the receipt of the existing file, "" if there is no
// such file, and an error if the file is not loopcheck's.
func currentReceipt(dir, name string) (string, error) {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", cannotWrite(path, err)
	}
	if info.Mode().IsRegular() {
		receipt, err := receiptFor(dir, name, func(hash io.Writer) error { return copyFile(hash, path) })
		if err != nil {
			return "", cannotWrite(path, err)
		}
		if _, err := os.Stat(receipt); err == nil {
			return receipt, nil
		}
	}
	return "", fmt.Errorf("will not replace %s, which loopcheck did not write or someone has edited: move it, or choose another output folder", path)
}

func copyFile(w io.Writer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, f)
	return errors.Join(err, f.Close())
}

// cannotWrite names the user's path in place of a draft's or a receipt's.
func cannotWrite(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

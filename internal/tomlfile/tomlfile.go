// Package tomlfile reads the TOML files that users type: problems, claims and
// methods. The library parses them. This package adds what its decoder lacks:
// keys in any spelling, a lone value for a list, and the line and column of a
// value that is found wrong only after decoding.
package tomlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/loopcheck/loopcheck/internal/text"
)

// Limits on a file.
const (
	maxFileBytes = 4 * text.MiB
	maxKeys      = 1000 // the TOML library takes time quadratic in the keys of a table
)

// A document is a parsed TOML file. It keeps the first error that any of its
// sections meets, so that a reader can take every value and then ask once.
type document struct {
	path   string
	parser unstable.Parser
	places map[string]unstable.Range // where each dotted key first appears
	err    error
}

// A Section is a table of a document. Its keys match in any letter case.
type Section struct {
	*document
	name   string // dotted, as typed; "" at the top
	values map[string]any
}

// Read returns the top of a TOML file, which may hold only the given keys.
func Read(path string, keys ...string) (Section, error) {
	source, err := text.Read(path, maxFileBytes)
	if err != nil {
		return Section{}, err
	}
	return Parse(path, source, keys...)
}

// Parse is [Read] for UTF-8 text. The path names it in errors.
func Parse(path string, source []byte, keys ...string) (Section, error) {
	top := Section{document: &document{path: path, places: map[string]unstable.Range{}}}
	top.parser.Reset(source)
	if err := top.locateKeys(); err != nil {
		return Section{}, err
	}
	if err := toml.Unmarshal(source, &top.values); err != nil {
		return Section{}, top.syntaxError(err)
	}
	top.allow(keys)
	return top, top.err
}

// locateKeys fills in places. It leaves syntax errors to the decoder.
func (d *document) locateKeys() error {
	table, count := "", 0
	var visit func(prefix string, node *unstable.Node) string
	visit = func(name string, node *unstable.Node) string {
		for key := node.Key(); count <= maxKeys && key.Next(); count++ {
			name = joinKeys(name, string(key.Node().Data))
			if _, seen := d.places[name]; !seen {
				d.places[name] = key.Node().Raw
			}
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for child := node.Value().Children(); child.Next(); {
				visit(name, child.Node())
			}
		}
		return name
	}
	for d.parser.NextExpression() {
		if node := d.parser.Expression(); node.Kind == unstable.KeyValue {
			visit(table, node)
		} else {
			table = visit("", node)
		}
	}
	if count > maxKeys {
		return fmt.Errorf("%s: the file has more than the limit of %d keys", d.path, maxKeys)
	}
	return nil
}

func joinKeys(table, key string) string {
	if table == "" {
		return key
	}
	return table + "." + key
}

func (d *document) syntaxError(err error) error {
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	line, column := decode.Position()
	message := strings.TrimPrefix(decode.Error(), "toml: ")
	if lines := bytes.Split(d.parser.Data(), []byte("\n")); line <= len(lines) {
		message += syntaxHint(string(lines[line-1]))
	}
	return fmt.Errorf("%s:%d:%d: %s", d.path, line, column, message)
}

// locate returns "path:line:column" for a dotted key, or the path alone.
func (d *document) locate(name string) string {
	place, ok := d.places[name]
	if !ok {
		return d.path
	}
	start := d.parser.Shape(place).Start
	return fmt.Sprintf("%s:%d:%d", d.path, start.Line, start.Column)
}

// Path returns the name of the file.
func (s Section) Path() string { return s.path }

// Source returns the text of the whole file.
func (s Section) Source() string { return string(s.parser.Data()) }

// Err returns the first error that any section of the file has recorded.
func (s Section) Err() error { return s.err }

// Keys returns the section's keys as typed, in the order of the file.
func (s Section) Keys() []string {
	offset := func(key string) uint32 { return s.places[joinKeys(s.name, key)].Offset }
	return slices.SortedFunc(maps.Keys(s.values), func(a, b string) int { return cmp.Compare(offset(a), offset(b)) })
}

func sameKey(typed, key string) bool {
	return strings.EqualFold(strings.ReplaceAll(typed, "-", "_"), key)
}

// typed returns a key as the file spells it.
func (s Section) typed(key string) (string, bool) {
	if _, ok := s.values[key]; ok {
		return key, true
	}
	for _, typed := range s.Keys() {
		if sameKey(typed, key) {
			return typed, true
		}
	}
	return key, false
}

// Has reports whether the key is present.
func (s Section) Has(key string) bool {
	_, ok := s.typed(key)
	return ok
}

// Errorf returns an error located at a key, or at the section if the key is absent.
func (s Section) Errorf(key, format string, args ...any) error {
	place := s.name
	typed, ok := s.typed(key)
	if ok {
		place = joinKeys(s.name, typed)
	}
	name := strings.TrimSuffix(joinKeys(s.name, typed), ".")
	return fmt.Errorf("%s: %s: %w", s.locate(place), name, fmt.Errorf(format, args...))
}

// Check records an error at a key unless ok is true.
func (s Section) Check(ok bool, key, format string, args ...any) {
	if !ok && s.err == nil {
		s.err = s.Errorf(key, format, args...)
	}
}

// Require records an error for the first of the keys that is absent.
func (s Section) Require(keys ...string) {
	for _, key := range keys {
		s.Check(s.Has(key), key, "this key is required")
	}
}

// allow records an error for a key that is unknown, or given in two spellings.
func (s Section) allow(known []string) {
	seen := map[int]bool{}
	for _, typed := range s.Keys() {
		i := slices.IndexFunc(known, func(key string) bool { return sameKey(typed, key) })
		if i < 0 {
			hint := text.Suggest(typed, known)
			if hint == "" {
				hint = "; expected one of " + strings.Join(known, ", ")
			}
			if s.name == "" && !s.IsTable(typed) {
				hint += "; other keys go below a heading, such as [" + known[0] + "]"
			}
			s.Check(false, typed, "unknown key%s", hint)
			return
		}
		s.Check(!seen[i], typed, "this key is given twice")
		seen[i] = true
	}
}

// Table returns a table within s, empty if absent. If any keys are listed, it
// may hold only those.
func (s Section) Table(key string, keys ...string) Section {
	typed, _ := s.typed(key)
	inner := Section{s.document, joinKeys(s.name, typed), valueOf(s, key, map[string]any(nil), "a table", as[map[string]any])}
	if len(keys) > 0 {
		inner.allow(keys)
	}
	return inner
}

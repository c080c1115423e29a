package problem

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/loopcheck/loopcheck/internal/text"
)

// Limits on a problem or claim file.
const (
	maxFileBytes = 4 * text.MiB
	maxKeys      = 1000 // the TOML library takes time quadratic in the keys of a table
)

// A document is a parsed TOML file. It keeps the first error that any of its
// sections meets, so that a reader can take every value and then ask once.
type document struct {
	path    string
	source  []byte
	offsets map[string]int // where each dotted key first appears
	err     error
}

// A section is a table of a document. Its keys match in any letter case.
type section struct {
	*document
	name   string // dotted, as typed; "" at the top
	values map[string]any
}

// readDocument returns the top of a TOML file, which may hold only the given keys.
func readDocument(path string, keys ...string) (section, error) {
	source, err := text.Read(path, maxFileBytes)
	if err != nil {
		return section{}, err
	}
	return parseDocument(path, source, keys...)
}

func parseDocument(path string, source []byte, keys ...string) (section, error) {
	top := section{document: &document{path: path, source: source, offsets: map[string]int{}}}
	if err := top.locateKeys(); err != nil {
		return section{}, err
	}
	if err := toml.Unmarshal(source, &top.values); err != nil {
		return section{}, top.syntaxError(err)
	}
	top.allow(keys)
	return top, top.err
}

// locateKeys fills in offsets. It leaves syntax errors to the decoder.
func (d *document) locateKeys() error {
	var parser unstable.Parser
	parser.Reset(d.source)
	table, count := "", 0
	var visit func(prefix string, node *unstable.Node) string
	visit = func(name string, node *unstable.Node) string {
		for key := node.Key(); count <= maxKeys && key.Next(); count++ {
			name = joinKeys(name, string(key.Node().Data))
			if _, seen := d.offsets[name]; !seen {
				d.offsets[name] = int(key.Node().Raw.Offset)
			}
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for child := node.Value().Children(); child.Next(); {
				visit(name, child.Node())
			}
		}
		return name
	}
	for parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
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
	if lines := bytes.Split(d.source, []byte("\n")); line <= len(lines) {
		message += syntaxHint(string(lines[line-1]))
	}
	return fmt.Errorf("%s:%d:%d: %s", d.path, line, column, message)
}

// locate returns "path:line:column" for a dotted key, or the path alone.
func (d *document) locate(name string) string {
	offset, ok := d.offsets[name]
	if !ok {
		return d.path
	}
	before := d.source[:offset]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	return fmt.Sprintf("%s:%d:%d", d.path, bytes.Count(before, []byte("\n"))+1, column)
}

// keys returns the section's keys as typed, in the order of the file.
func (s section) keys() []string {
	keys := make([]string, 0, len(s.values))
	for key := range s.values {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b string) int { return s.offsets[joinKeys(s.name, a)] - s.offsets[joinKeys(s.name, b)] })
	return keys
}

func sameKey(typed, key string) bool {
	return strings.EqualFold(strings.ReplaceAll(typed, "-", "_"), key)
}

// typed returns a key as the file spells it.
func (s section) typed(key string) (string, bool) {
	if _, ok := s.values[key]; ok {
		return key, true
	}
	for _, typed := range s.keys() {
		if sameKey(typed, key) {
			return typed, true
		}
	}
	return key, false
}

func (s section) has(key string) bool {
	_, ok := s.typed(key)
	return ok
}

// errorf returns an error located at a key, or at the section if the key is absent.
func (s section) errorf(key, format string, args ...any) error {
	place := s.name
	typed, ok := s.typed(key)
	if ok {
		place = joinKeys(s.name, typed)
	}
	name := strings.TrimSuffix(joinKeys(s.name, typed), ".")
	return fmt.Errorf("%s: %s: %w", s.locate(place), name, fmt.Errorf(format, args...))
}

// check records an error at a key unless ok is true.
func (s section) check(ok bool, key, format string, args ...any) {
	if !ok && s.err == nil {
		s.err = s.errorf(key, format, args...)
	}
}

// require records an error for the first of the keys that is absent.
func (s section) require(keys ...string) {
	for _, key := range keys {
		s.check(s.has(key), key, "this key is required")
	}
}

// allow records an error for a key that is unknown, or given in two spellings.
func (s section) allow(known []string) {
	seen := map[int]bool{}
	for _, typed := range s.keys() {
		i := slices.IndexFunc(known, func(key string) bool { return sameKey(typed, key) })
		if i < 0 {
			hint := text.Suggest(typed, known)
			if hint == "" {
				hint = "; expected one of " + strings.Join(known, ", ")
			}
			if _, isTable := s.values[typed].(map[string]any); s.name == "" && !isTable {
				hint += "; other keys go below a heading, such as [" + known[0] + "]"
			}
			s.check(false, typed, "unknown key%s", hint)
			return
		}
		s.check(!seen[i], typed, "this key is given twice")
		seen[i] = true
	}
}

// table returns a table within s, empty if absent. If any keys are listed, it
// may hold only those.
func (s section) table(key string, keys ...string) section {
	typed, _ := s.typed(key)
	inner := section{s.document, joinKeys(s.name, typed), valueOf(s, key, map[string]any(nil), "a table", as[map[string]any])}
	if len(keys) > 0 {
		inner.allow(keys)
	}
	return inner
}

package tomlfile

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// ErrorWithin returns an error located at a column, from 1, of a text that a key
// holds, alone or in a list. A text typed with escapes is located at its key.
func (s Section) ErrorWithin(key, text string, column int, err error) error {
	typed, _ := s.typed(key)
	name := joinKeys(s.name, typed)
	place := s.places[name]
	from := int(place.Offset + place.Length)
	found := bytes.Index(s.parser.Data()[from:], []byte(text))
	if found < 0 {
		return s.Errorf(key, "%w", err)
	}
	before := s.parser.Data()[:from+found]
	column += utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
	return fmt.Errorf("%s:%d:%d: %s: %w", s.path, bytes.Count(before, []byte("\n"))+1, column, name, err)
}

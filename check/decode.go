package check

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// DecodeInstance reads a stored instance, which may have been edited by hand.
// encoding/json reads a null or absent value as zero, which would replay another
// case than the one meant, so the text must hold all that the instance would store.
func DecodeInstance[I any](stored json.RawMessage) (instance I, err error) {
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&instance); err != nil {
		return instance, err
	}
	whole, err := json.Marshal(instance)
	if err != nil {
		return instance, err
	}
	return instance, firstGap("instance", stored, whole)
}

// firstGap names a value that is null or absent in stored, unless whole has a
// null there too. Either text is nil where its value is absent.
func firstGap(path string, stored, whole json.RawMessage) error {
	switch {
	case stored == nil:
		return fmt.Errorf("%s is missing", path)
	case string(stored) == "null" && string(whole) != "null":
		return fmt.Errorf("%s is null", path)
	}
	have, want := members(stored), members(whole)
	keys := maps.Clone(have)
	maps.Copy(keys, want)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if err := firstGap(path+key, have[key], want[key]); err != nil {
			return err
		}
	}
	return nil
}

// members returns the values within an object or an array, under keys such as
// ".rho" and "[2]". Like encoding/json, it ignores the case of a name.
func members(text json.RawMessage) map[string]json.RawMessage {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	_, _ = json.Unmarshal(text, &object), json.Unmarshal(text, &array) // it is one at most
	found := map[string]json.RawMessage{}
	for name, value := range object {
		found["."+strings.ToLower(name)] = value
	}
	for i, value := range array {
		found[fmt.Sprintf("[%d]", i)] = value
	}
	return found
}

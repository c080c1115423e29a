package check

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
)

// storable reports a field of the claim's instances that a counterexample would
// lose, and so replay as zero. It looks at values, not at their type, because
// Run may keep scratch state in a field that no instance sets.
func (c *Claim[I]) storable() error {
	const examples = 4
	instances := slices.Clone(c.Worked)
	// A generator that fails is for the search to report.
	_ = guard(func() error {
		for seed := range uint64(examples) {
			if c.Family != nil {
				instances = append(instances, c.Family.Example(seed))
			} else if c.Gen != nil {
				instance, _ := example(c.Gen, seed+1)
				instances = append(instances, instance)
			}
		}
		return nil
	})
	for _, instance := range instances {
		if _, err := json.Marshal(instance); err != nil {
			continue // it may hold a cycle; a counterexample to it says that it cannot be stored
		}
		if field := lostField(reflect.ValueOf(&instance).Elem()); field != "" {
			return fmt.Errorf("its instance's field %s is not exported, so a counterexample would lose it", field)
		}
	}
	return nil
}

// lostField names a field within v that is set and that encoding/json silently
// leaves out, or returns "".
func lostField(v reflect.Value) string {
	if !v.IsValid() || marshalsItself(v.Type()) {
		return ""
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return lostField(v.Elem())
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, element := range v.Seq2() {
			if field := lostField(element); field != "" {
				return field
			}
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag.Get("json") == "-" || value.IsZero() {
				continue
			}
			if promotes := field.Anonymous && reflect.Indirect(value).Kind() == reflect.Struct; !field.IsExported() && !promotes {
				return field.Name
			}
			if inner := lostField(value); inner != "" {
				return field.Name + "." + inner
			}
		}
	}
	return ""
}

func marshalsItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

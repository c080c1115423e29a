package check

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Shard is one of Count parts of a run, numbered from 1. It takes whole batches.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

const maxShards = 100_000

// ParseShard reads a shard written as "2/3".
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, errIndex := strconv.Atoi(index)
	n, errCount := strconv.Atoi(count)
	if errIndex != nil || errCount != nil || n < 1 {
		return Shard{}, fmt.Errorf("shard %q is not of the form I/N, as in 2/3", text)
	}
	return Shard{i, n}, Shard{i, n}.validate()
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

func (s Shard) validate() error {
	if s != (Shard{}) && (s.Index < 1 || s.Index > s.Count || s.Count > maxShards) {
		return fmt.Errorf("shard %v: I/N needs 1 <= I <= N <= %d", s, maxShards)
	}
	return nil
}

// A Part is the result of one shard, with a name for messages.
type Part struct {
	Name   string
	Result *Result
}

// Merge joins all the shards of a run into the result of the unsplit run. It
// refuses a shard that is missing, repeated or from another run.
//
// Shards with a time budget stop at different batches. Their merged Cases is
// that of the longest, so repeating it covers every batch that was run.
func Merge(parts []Part) (*Result, error) {
	if len(parts) == 0 {
		return nil, errors.New("there are no shards to merge")
	}
	if err := checkShards(parts); err != nil {
		return nil, err
	}
	merged := *parts[0].Result
	merged.Shard = Shard{}
	merged.Claims, merged.Faults = slices.Clone(merged.Claims), slices.Clone(merged.Faults)
	for _, part := range parts[1:] {
		merged.Cases = max(merged.Cases, part.Result.Cases)
		merged.Incomplete = merged.Incomplete || part.Result.Incomplete
		merged.Faults = append(merged.Faults, part.Result.Faults...)
		for i, c := range part.Result.Claims {
			merged.Claims[i] = combine(merged.Claims[i], c)
		}
	}
	merged.conclude()
	return &merged, nil
}

func checkShards(parts []Part) error {
	names := map[int]string{}
	for _, part := range parts {
		shard := part.Result.Shard
		if shard.Count == 0 {
			return fmt.Errorf("%s is a whole run, not a shard", part.Name)
		}
		if what := mismatch(parts[0].Result, part.Result); what != "" {
			return fmt.Errorf("%s and %s are not parts of one run: %s", parts[0].Name, part.Name, what)
		}
		if other, repeated := names[shard.Index]; repeated {
			return fmt.Errorf("shard %v is repeated: %s and %s", shard, other, part.Name)
		}
		names[shard.Index] = part.Name
	}
	for count, index := parts[0].Result.Shard.Count, 1; index <= count; index++ {
		if _, found := names[index]; !found {
			return fmt.Errorf("shard %v is missing", Shard{index, count})
		}
	}
	return nil
}

// mismatch says how two shards' settings differ, or returns "".
func mismatch(a, b *Result) string {
	switch {
	case a.Shard.Count != b.Shard.Count:
		return fmt.Sprintf("they are shards %v and %v", a.Shard, b.Shard)
	case a.Seed != b.Seed:
		return fmt.Sprintf("their seeds are %d and %d", a.Seed, b.Seed)
	case a.Budgeted != b.Budgeted:
		return "only one had a time budget"
	case !a.Budgeted && a.Cases != b.Cases:
		return fmt.Sprintf("they asked for %d and %d cases", a.Cases, b.Cases)
	case a.Tighten != b.Tighten:
		return fmt.Sprintf("they tightened by %v and %v", a.Tighten, b.Tighten)
	case (a.Faults == nil) != (b.Faults == nil):
		return "only one ran the faults"
	case len(a.Claims) != len(b.Claims):
		return fmt.Sprintf("their claims differ: they have %d and %d", len(a.Claims), len(b.Claims))
	}
	for i, x := range a.Claims {
		switch y := b.Claims[i]; {
		case x.ID != y.ID:
			return fmt.Sprintf("their claims differ: one has %q where the other has %q", x.ID, y.ID)
		case x.Statement != y.Statement || x.Definition != y.Definition || !slices.Equal(x.Hypotheses, y.Hypotheses):
			return fmt.Sprintf("their claims differ: they have different versions of %q", x.ID)
		}
	}
	return ""
}

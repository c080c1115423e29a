package gate

import (
	"regexp"
	"slices"
	"strings"
)

// A naming says which parts of a series' identity two files are matched on.
type naming struct {
	suffix      string // to drop from every name
	withPackage bool
}

func (n naming) key(s Series) key {
	k := key{name: strings.TrimSuffix(s.Name, n.suffix), unit: s.Unit}
	if n.withPackage {
		k.pkg = s.Package
	}
	return k
}

func (n naming) index(f *File) map[key]Series {
	index := make(map[key]Series, len(f.Series))
	for _, s := range f.Series {
		index[n.key(s)] = s
	}
	return index
}

// namings decides how to match two files. go test appends -N to every name
// unless GOMAXPROCS is 1, and a name of its own may end likewise, as in
// eps=1e-3. So a suffix is dropped only if all of a file's names share it, and
// dropping it loses no match.
func namings(before, after *File) (forOld, forNew naming) {
	withPackage := before.namesPackages() && after.namesPackages() || before.spansPackages() || after.spansPackages()
	oldSuffix, newSuffix := before.commonSuffix(), after.commonSuffix()
	// The first of equals wins. Against a run with -cpu 1,2, A-2 must meet A-2, not A.
	candidates := [][2]string{{oldSuffix, newSuffix}, {"", ""}, {oldSuffix, ""}, {"", newSuffix}}
	if oldSuffix == "" || newSuffix == "" {
		candidates = candidates[1:]
	}
	most := -1
	for _, suffixes := range candidates {
		a, b := naming{suffixes[0], withPackage}, naming{suffixes[1], withPackage}
		matches, index := 0, b.index(after)
		for _, s := range before.Series {
			if _, found := index[a.key(s)]; found {
				matches++
			}
		}
		if matches > most {
			most, forOld, forNew = matches, a, b
		}
	}
	return forOld, forNew
}

var procsSuffix = regexp.MustCompile(`-\d+$`)

func (f *File) commonSuffix() string {
	suffix := procsSuffix.FindString(f.Series[0].Name)
	if slices.ContainsFunc(f.Series, func(s Series) bool { return !strings.HasSuffix(s.Name, suffix) }) {
		return ""
	}
	return suffix
}

func (f *File) namesPackages() bool { return f.Series[0].Package != "" }

func (f *File) spansPackages() bool {
	return slices.ContainsFunc(f.Series, func(s Series) bool { return s.Package != f.Series[0].Package })
}

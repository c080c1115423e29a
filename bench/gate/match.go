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
// dropping it makes more of them match.
func namings(before, after *File) (forOld, forNew naming) {
	withPackage := before.namesPackages() && after.namesPackages() || before.spansPackages() || after.spansPackages()
	most := -1
	for _, oldSuffix := range []string{before.commonSuffix(), ""} {
		for _, newSuffix := range []string{after.commonSuffix(), ""} {
			a, b := naming{oldSuffix, withPackage}, naming{newSuffix, withPackage}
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

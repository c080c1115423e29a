package table

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// Number reads one cell by itself. A lone point or comma is the decimal mark.
func Number(cell string) (float64, bool) {
	value, _, ok := new(notation).parse(strings.TrimSpace(cell), 1)
	return value, ok
}

// A notation learns from the cells of a file whether its decimal mark is the
// point or the comma. Most cells can be read only one way, and they settle how
// to read the likes of 1,234 and 1.234.
type notation struct {
	groupMark    byte // if known, the mark that separates thousands
	money        bool // some cell has a currency sign, beside which three decimals are rare
	point, comma usage
}

// A usage records how one mark was used.
type usage struct {
	decimal      bool // some cell shows that it is the decimal mark
	doubtful     string
	doubtfulLine int
}

func (n *notation) usage(mark byte) *usage {
	if mark == '.' {
		return &n.point
	}
	return &n.comma
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// parse returns the value of a cell and its spelling in Go's notation.
func (n *notation) parse(cell string, line int) (value float64, plain string, ok bool) {
	if rest, typeset := strings.CutPrefix(cell, "\u2212"); typeset {
		cell = "-" + rest
	}
	marks, last, unusual := 0, 0, false
	digits, whole := 0, 0
	for i := range len(cell) {
		switch c := cell[i]; {
		case '0' <= c && c <= '9':
			digits, whole = digits+1, 10*whole+int(c-'0')
		case c == '.' || c == ',':
			marks, last = marks+1, i
		case c == 'x' || c == 'X' || c == '_' || c == 'a' || c == 'A':
			return 0, "", false // Go would read 0x1p2, 0_1 and NaN
		case c == ' ' || c == '\'' || c >= 0x80:
			unusual = true
		}
	}
	if digits == len(cell) && 0 < digits && digits < 10 { // most cells of most data sets
		return float64(whole), cell, true
	}
	known := *n
	switch {
	case unusual || marks > 1:
		plain = n.ungroup(cell)
	case marks == 1:
		plain = n.readMark(cell, last, line)
	default:
		plain = cell
	}
	value, err := strconv.ParseFloat(plain, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		*n = known // text in which a mark merely occurs shows nothing
		return 0, "", false
	}
	return value, plain, true
}

// readMark respells a cell whose only mark is at the given index.
func (n *notation) readMark(cell string, at, line int) string {
	mark := cell[at]
	usage := n.usage(mark)
	switch {
	case !couldBeThousands(cell[:at], cell[at+1:]):
		usage.decimal = true
	case mark == n.groupMark:
		return cell[:at] + cell[at+1:]
	case usage.doubtful == "":
		usage.doubtful, usage.doubtfulLine = cell, line
	}
	if mark == ',' {
		return cell[:at] + "." + cell[at+1:]
	}
	return cell
}

func couldBeThousands(before, after string) bool {
	if len(after) != 3 || strings.ContainsAny(after, "eE") {
		return false
	}
	before = strings.TrimLeft(before, "+-")
	return 1 <= len(before) && len(before) <= 3 && before[0] != '0'
}

var (
	spacers = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2019", " ", "'", " ")
	grouped = regexp.MustCompile(`^([+-]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?: \d{3})+))(?:([.,])(\d+))?$`)
)

// ungroup respells a number with groups of thousands, such as
// 1,234.5, 1.234.567 or 1 234,5. It returns "" for anything else.
func (n *notation) ungroup(cell string) string {
	parts := grouped.FindStringSubmatch(spacers.Replace(cell))
	if parts == nil {
		return ""
	}
	whole, decimalMark, fraction := parts[1], parts[2], parts[3]
	groupMark := whole[len(whole)-4]
	if decimalMark == string(groupMark) {
		return ""
	}
	if groupMark != ' ' {
		n.usage(otherMark(groupMark)).decimal = true
	}
	return strings.ReplaceAll(whole, string(groupMark), "") + "." + fraction
}

// grouping returns the mark that was read as decimal but separates thousands,
// or 0 if the reading stands.
func (n *notation) grouping(path string, separator rune) (byte, error) {
	for _, mark := range []byte(".,") {
		this, other := n.usage(mark), n.usage(otherMark(mark))
		switch {
		case this.doubtful == "", this.decimal && !other.decimal:
		case other.decimal && !this.decimal:
			return mark, nil
		case mark == '.' && !other.decimal && !n.money && separator != ';' && separator != '\t':
			// Where the point groups thousands, spreadsheets use other separators.
		default:
			return 0, errorAt(path, this.doubtfulLine, "%q may be a fraction or thousands, and the other cells do not settle which; save the numbers without thousands separators, in a comma-separated file with decimal points", this.doubtful)
		}
	}
	return 0, nil
}

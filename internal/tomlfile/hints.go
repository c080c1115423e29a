package tomlfile

import "regexp"

// syntaxHints explain what people type that TOML does not allow.
var syntaxHints = []struct {
	line *regexp.Regexp
	hint string
}{
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`\x{a0}`), "this line has a no-break space; type a plain one"},
	{regexp.MustCompile(`[“”‘’]`), "use straight quotes"},
	{regexp.MustCompile(`[−–]`), "this line has a typeset minus sign; type a hyphen"},
	{regexp.MustCompile(`^\s*(//|%|;)`), "a remark begins with #"},
	{regexp.MustCompile(`"[^"]*\\`), "write a path with forward slashes, or in 'single quotes'"},
	{regexp.MustCompile(`=\s*(True|False|TRUE|FALSE)\b`), "write true and false in lower case"},
	{regexp.MustCompile(`=\s*-?\d+,\d`), "write numbers with a decimal point and no thousands separator"},
	{regexp.MustCompile(`[=\[,]\s*-?\.\d|\d\.\s*([\],]|$)`), "a decimal point needs a digit on each side"},
	{regexp.MustCompile(`=\s*(\([-+.,\d\s()]*\)\s*$|(np\.)?array\()`), "write a list in square brackets alone"},
	{regexp.MustCompile(`=[\s\[]*[\pL(]`), "put text and formulas in quotes"},
	{regexp.MustCompile(`^\s*\w+\s*:`), "write key = value"},
	{regexp.MustCompile(`^[^"']*\d\s*/\s*\d`), "write a fraction as a decimal, such as 0.5"},
	{regexp.MustCompile(`^[^"']*\[[^"']*(\d;?\s+-?\d|\]\s*\[)`), "put commas between numbers and between rows, as in [[1, 0], [0, 1]]"},
}

func syntaxHint(line string) string {
	for _, h := range syntaxHints {
		if h.line.MatchString(line) {
			return "; " + h.hint
		}
	}
	return ""
}

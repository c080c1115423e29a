package table

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopcheck/loopcheck/internal/sharedtest"
)

var (
	byName     = []Want{{Name: "net income"}, {Name: "age"}, {Name: "y", Text: true}}
	withUnits  = []Want{{Name: "a", Units: true}}
	byPosition = []Want{{Name: "1", Precise: true}, {Name: "2"}, {Name: "3", Text: true}}
)

func TestOrdinaryFormsGiveTheCleanResult(t *testing.T) {
	const rows = "1234.5,30,yes\n-0.25,2000,no\n"
	for name, test := range map[string]struct {
		content string
		wants   []Want
	}{
		"clean":               {"net income,age,y\n" + rows, byName},
		"case and spaces":     {" Net_Income , AGE,Y \n 1234.5 , 30 , yes\n-0.25,2000,no", byName},
		"quoted":              {"\"net\nincome\",\"age\",\"y\"\n\"1234.5\",30,\"yes\"\n-0.25,2000,no\n", byName},
		"title":               {"Loans by age, 5\" disk\n\n,,\nnet income,age,y\n" + rows, byName},
		"separator hint":      {"sep=;\nnet income;age;y\n1234.5;30;yes\n-0.25;2000;no\n", byName},
		"empty rows":          {"net income,age,y\n\n1234.5,30,yes\n,,\n  \n-0.25,2000,no\n,,\n", byName},
		"decimal commas":      {"net income;age;y\n1234,5;30;yes\n-0,25;2000;no\n", byName},
		"tabs":                {"net income\tnote\tage\ty\n1234,5\t\t30\tyes\n-2,5E-1\té\t2000\tno\n", byName},
		"bars":                {"net income|age|y\n1234.5|30|yes\n-.25|2e3|no\n", byName},
		"NumPy":               {"# net_income age y\n1.2345e+03  30 yes\n-0.25 2000 no\n", byName},
		"NumPy with commas":   {"# net_income,age,y\n" + rows + "# done\n", byName},
		"thousands":           {"net income,age,y\n\"1,234.5\",30,yes\n-0.25,\"2,000\",no\n", byName},
		"German thousands":    {"net income;age;y\n1.234,5;30;yes\n-0,25;2.000;no\n", byName},
		"French thousands":    {"net income;age;y\n1\u202f234,5;30;yes\n\u22120,25;2 000;no\n", byName},
		"trailing commas":     {"net income,age,y\n1234.5,30,yes,\n-0.25,2000,no,\n", byName},
		"repeated header":     {"net income,age,y\n1234.5,30,yes\nnet income,age,y\n-0.25,2000,no\n", byName},
		"joined with a BOM":   {"net income,age,y\n1234.5,30,yes\n\ufeffnet income,age,y\n-0.25,2000,no\n", byName},
		"NumPy, commas above": {"# net_income,age\n1234.5 30\n-0.25 2000\n", byName[:2]},
		"NumPy, commas below": {"# net_income age\n1234.5,30\n-0.25,2000\n", byName[:2]},
		"bare remarks":        {"#net income,age,y\n" + rows + "#end\n", byName},
		"remark on columns":   {"# age, net income, y\nnet income,age,y\n" + rows, byName},
		"write.table":         {"\"net income\" \"age\" \"y\"\n\"1\" 1234.5 30 \"yes\"\n\"2\" -0.25 2000 \"no\"\n", byName},
		"Markdown":            {"| net income | age | y |\n|---|--:|---|\n| 1234.5 | 30 | yes |\n| -0.25 | 2000 | no |\n", byName},
		"row of units":        {"net income,age,y\nEUR,years,\n" + rows, byName},
		"Weka's names":        {"'net income',age,y\n" + rows, byName},
		"inch marks":          {"net income,age,y,note\n1234.5,30,yes,5\" disk\n-0.25,2000,no,8\"\n", byName},
		"note of two lines":   {"note,net income,age,y\n\"a, b, c, d\ne\",1234.5,30,yes\n,-0.25,2000,no\n", byName},
		"no header":           {rows, byPosition},
		"unused header":       {"Loans\na,b,c\n" + rows, byPosition},
		"no header, commas":   {"1234,5;30;yes\n-0,25;2000;no\n", byPosition},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := parse("f.csv", []byte(test.content), test.wants)
			require.NoError(t, err)
			assert.Equal(t, []*Column{
				{Name: test.wants[0].Name, Values: []float64{1234.5, -0.25}},
				{Name: test.wants[1].Name, Values: []float64{30, 2000}},
				{Name: test.wants[len(test.wants)-1].Name, Values: []float64{0, 1}, Levels: []string{"yes", "no"}},
			}[:len(test.wants)], got.Columns)
		})
	}
}

func TestBadTablesAreRefusedWithTheirPlace(t *testing.T) {
	const header = "net income,age,y\n"
	for _, test := range []struct {
		content string
		wants   []Want
		want    string
	}{
		{" \n", byName, "f.csv: the file is empty"},
		{",,\n\"", byName, `no column is named "net income"`},
		{"\"", byName, "found no header"},
		{header, byName, "no rows of data"},
		{"net incme,age,y\n1,2,a\n", byName, `f.csv:1: no column is named "net income"; did you mean "net incme"?`},
		{"net income,age,age,y\n1,2,3,a\n", byName, `columns 2 and 3 are both named "age"`},
		{"title\n" + header + "1,2,a\n\n1,2\n", byName, "f.csv:5: the row has 2 cells, but the table has 3 columns"},
		{header + "1,5,2,a\n", byName, "a cell that holds a comma must be quoted"},
		{header + "1,2,a\n1,5,2,\n", byName, "f.csv:3: the row has 4 cells"},
		{header + "1,2,\"a\n3,4,b\n", byName, "f.csv:2: extraneous or missing"},
		{"net income,age,y,note\n1,2,a,\"\n3,4,b,x\n5,6,a,\"\n", byName, "f.csv:2: a quote opens here and closes in a later row"},
		{header + "1,2,a\nSource: bank\n", byName, `f.csv:3: "Source: bank" is not a row of 3 cells`},
		{"net_income age y\n0 1 2 a\n", byName, "if the rows begin with an index, give it a name"},
		{header + "l2,,a\n", byName, `f.csv:2: column "net income": "l2" is text`},
		{header + "EUR,years,\nEUR,years,\n", byName, `f.csv:3: column "net income": "EUR" is text`},
		{"\ufffdge\n1\n", []Want{{Name: "âge"}}, "save the file as UTF-8"},
		{"a\n5%\n0.05\n", withUnits, `f.csv:3: column "a": "0.05" is a plain number, but the first value is in %`},
		{"a\n$5\n5 €\n", withUnits, `"5 €" is in €, but the first value is in $`},
		{"a\n7\nno\n", withUnits, `"no" is a truth value, but the first value is a plain number`},
		{"a,b\n950 €,x\n1.200 €,x\n", withUnits, "may be a fraction or thousands"},
		{"a\n.\n1.200\n", withUnits, "may be a fraction or thousands"},
		{header + "tensor(1.),tensor(2.),a\n1,2,a\n", byName, "f.csv:2: column"},
		{"a\n5$50\n", withUnits, "is text"},
		{"a\n(-5)\n", withUnits, "is text"},
		{header + "12%,2,a\n", byName, `f.csv:2: column "net income": "12%" is text, not a number`},
		{header + "0x1p2,2,a\n", byName, "is text"},
		{header + "1.2.2024,2,a\n", byName, "is text"},
		{header + "1.234.5,2,a\n", byName, "is text"},
		{header + "\"1,234\",2,a\n", byName, `f.csv:2: "1,234" may be a fraction or thousands`},
		{"net income;age;y\n1.234;2;a\n", byName, "may be a fraction or thousands"},
		{"net income;age;y\n1,234;0.5;a\n0,5;2;b\n", byName, "may be a fraction or thousands"},
		{"0,1,2\n5,6,a\n", byPosition, "counts the columns"},
		{"5,6\n5,6,a\n", byPosition, "f.csv:1: the row has 2 cells"},
		{"5,6\n", byPosition, "none of the first 100 rows has 3 columns"},
		{"5,6\n", []Want{{Name: "0"}}, "numbered from 1"},
		{"a,b\n1,2\n", []Want{{Name: "a"}, {Name: "A"}}, "are the same column"},
		{header + strings.Repeat(",", maxLineBytes+1), byName, "f.csv:2: the line is longer than the limit of 1 MiB"},
		{strings.Repeat("1\n", maxCells/1000+1), make([]Want, 1000), "limit of 100000000 cells"},
		{"a" + strings.Repeat(",b", maxColumns), []Want{{Name: "a"}}, "limit of 10000 columns"},
	} {
		_, err := parse("f.csv", []byte(test.content), test.wants)
		assert.ErrorContains(t, err, test.want, "%.60q", test.content)
	}
}

func TestMissingCellsAndOptionalColumns(t *testing.T) {
	wants := []Want{{Name: "x1", Aliases: []string{"x"}}, {Name: "y", Text: true}, {Name: "t", Optional: true}}
	got, err := parse("f.csv", []byte("x,y,z\nNA,?,1\n\n,NaN,1\n"), wants)
	require.NoError(t, err)
	for _, column := range got.Columns[:2] {
		assert.True(t, math.IsNaN(column.Values[0]) && math.IsNaN(column.Values[1]))
	}
	assert.Nil(t, got.Columns[2])
	assert.True(t, got.Has("Z"))
	assert.EqualError(t, got.Errorf(1, "bad"), "f.csv:4: bad")
}

func TestOneColumnWithDecimalCommas(t *testing.T) {
	got, err := parse("f.csv", []byte("x1\n0,5\n1,250\n"), []Want{{Name: "x1"}})
	require.NoError(t, err)
	assert.Equal(t, []float64{0.5, 1.25}, got.Columns[0].Values)
}

func TestRoundingCoversPrintingAndLittleMore(t *testing.T) {
	for _, format := range []string{"%.3f", "%.6f", "%.4g", "%.5e", "%.9g"} {
		values := []float64{1000, 0}
		for x := 777.123456789; math.Abs(x) > 1e-9; x *= -0.7312 {
			values = append(values, x)
		}
		content := "x\n"
		for _, x := range values {
			content += fmt.Sprintf(format+"\n", x)
		}
		got, err := parse("f.csv", []byte(content), []Want{{Name: "x", Precise: true}})
		require.NoError(t, err)
		rounding, worst := got.Precision.Rounding(got.Columns[0].Values), 0.0
		for i, printed := range got.Columns[0].Values {
			worst = max(worst, math.Abs(printed-values[i])/rounding(printed))
		}
		assert.InDelta(t, 0.9, worst, 0.1, format)
		assert.LessOrEqual(t, rounding(1000), 0.5, format)
	}
}

func TestCellsAsSpreadsheetsDisplayThem(t *testing.T) {
	for cells, want := range map[string][]float64{
		"TRUE\nFalse\nyes\nNo":          {1, 0, 1, 0},
		"12.5%\n-50 %":                  {0.125, -0.5},
		"$1,200.50\n-$3\n$-4\n($2,000)": {1200.5, -3, -4, -2000},
		"1.200,50 €\n2.000\u00a0€":      {1200.5, 2000},
		"(0.25)\n3":                     {-0.25, 3},
	} {
		got, err := parse("f.csv", []byte("a\n"+cells), withUnits)
		require.NoError(t, err, cells)
		assert.Equal(t, want, got.Columns[0].Values, cells)
	}
}

func TestRoundingSeesThroughPadding(t *testing.T) {
	content := "rounded,single,short,full,clamped\n"
	for x := 9.87654321; x > 1; x /= 1.1 {
		rounded := math.Round(x*1e4) / 1e4
		content += fmt.Sprintf("%.18e,%.18e,%.2f,%.18e,0.75\n", rounded, float64(float32(rounded)), x, x)
	}
	var wants []Want
	for name := range strings.FieldsSeq("rounded single short full clamped") {
		wants = append(wants, Want{Name: name, Precise: true})
	}
	got, err := parse("f.csv", []byte(content), wants)
	require.NoError(t, err)
	for i, want := range []float64{5e-5, 5e-5, 5e-3, 5e-19, 5e-19} {
		assert.InEpsilon(t, want, got.Precision.Rounding(got.Columns[i].Values)(2), 1e-9, wants[i].Name)
	}
}

func TestPublishedFiles(t *testing.T) {
	for _, test := range []struct {
		file, feature, label, level string
		rows, missing, count        int
	}{
		{"credit_data.csv", "MonthlyIncome", "SeriousDlqin2yrs", "1", 150000, 29731, 10026},
		{"bank.csv", "balance", "y", "yes", 4521, 0, 521},
		{"breast-cancer-wisconsin.data", "7", "11", "4", 699, 16, 241},
		{"ionosphere.csv", "3", "35", "g", 351, 0, 225},
		{"taiwan_cr_only.csv", "LIMIT_BAL", "default payment next month", "1", 30000, 0, 6636},
		{"taiwan_two_headers.csv", "LIMIT_BAL", "default payment next month", "1", 30000, 0, 6636},
	} {
		t.Run(test.file, func(t *testing.T) {
			got, err := Read(sharedtest.Path(t, "data/"+test.file), []Want{{Name: test.feature}, {Name: test.label, Text: true}})
			require.NoError(t, err)
			missing, count := 0, 0
			for row := range got.Rows() {
				if math.IsNaN(got.Columns[0].Values[row]) {
					missing++
				}
				if label := got.Columns[1]; label.Levels[int(label.Values[row])] == test.level {
					count++
				}
			}
			assert.Equal(t, []int{test.rows, test.missing, test.count}, []int{got.Rows(), missing, count})
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add("net income,age,y\n\"1,234.5\",30,yes\n-0.25,NA,no\n")
	f.Add("title\n1.234,5;3e-2;yes\n-0,25;2.000;no\n")
	f.Fuzz(func(t *testing.T, content string) {
		for _, wants := range [][]Want{byName, byPosition, withUnits} {
			got, err := parse("f.csv", []byte(content), wants)
			if err != nil {
				require.True(t, strings.HasPrefix(err.Error(), "f.csv:"), err)
				continue
			}
			for _, column := range got.Columns {
				rounding := got.Precision.Rounding(column.Values)
				require.Len(t, column.Values, got.Rows())
				require.GreaterOrEqual(t, rounding(column.Values[0]), 0.0)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	data := append([]byte("id,y,a,b,c,d,e,f\n"), bytes.Repeat([]byte("1234,1,0.766126609,45,2,0.802982129,9120,NA\n"), 100_000)...)
	wants := []Want{{Name: "y", Text: true}, {Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}, {Name: "e"}, {Name: "f"}}
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		_, err := parse("f.csv", data, wants)
		require.NoError(b, err)
	}
}

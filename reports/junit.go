package reports

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/loopcheck/loopcheck/check"
	"github.com/loopcheck/loopcheck/internal/doc"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped    int             `xml:"skipped,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a run as JUnit XML, with a test case for each claim and
// each planted fault. A violation or a surviving fault is a failure. An
// undecided claim is an error, and so is an interrupted run. A claim that a
// shard leaves open is skipped. program is as for [Verify].
func WriteJUnit(w io.Writer, result *check.Result, program Command) error {
	v := newVerification(result, program)
	var claims, faults []junitCase
	for _, c := range v.Claims {
		claims = append(claims, v.junitClaim(c))
	}
	if v.Incomplete {
		claims = append(claims, junitCase{Name: "the run finished", Error: &junitProblem{Message: "it was interrupted"}})
	}
	for _, f := range v.Faults {
		test := junitCase{Name: f.ID, Output: f.Message}
		if f.CaughtBy == "" {
			test.Failure = &junitProblem{Message: "survived " + doc.Plural(f.Cases, "case"), Text: f.Title}
		}
		faults = append(faults, test)
	}

	all := junitSuites{Name: "loopcheck verify"}
	all.add("loopcheck.claims", claims, v)
	if len(faults) > 0 {
		all.add("loopcheck.faults", faults, v)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (all *junitSuites) add(name string, cases []junitCase, v verification) {
	suite := junitSuite{Name: name, Cases: cases, Properties: []junitProperty{{"seed", fmt.Sprint(v.Seed)}, {"flags", v.flags()}}}
	for i := range cases {
		cases[i].Class = name
		switch {
		case cases[i].Failure != nil:
			suite.Failures++
		case cases[i].Error != nil:
			suite.Errors++
		case cases[i].Skipped != nil:
			suite.Skipped++
		}
	}
	suite.Tests = len(cases)
	all.Tests, all.Failures, all.Errors = all.Tests+suite.Tests, all.Failures+suite.Failures, all.Errors+suite.Errors
	all.Suites = append(all.Suites, suite)
}

func (v verification) junitClaim(c check.ClaimResult) junitCase {
	facts := append(outcome(c), doc.Fact{"Status", string(c.Status)})
	if c.Title != "" {
		facts = append(facts, doc.Fact{"Claim", c.Title})
	}
	var lines []string
	for _, fact := range append(facts, measurements(c)...) {
		lines = append(lines, fact.Name+": "+fact.Value)
	}
	for _, command := range v.replay(c) {
		lines = append(lines, fmt.Sprint(command))
	}
	test := junitCase{Name: c.ID}
	account := &junitProblem{Message: facts[0].Value, Text: strings.Join(lines, "\n")}
	switch v.status(c) {
	case doc.Bad:
		test.Failure = account
	case doc.Warning:
		test.Error = account
	case doc.Plain:
		test.Skipped = account
	case doc.Good, doc.Noted:
		test.Output = account.Text
	}
	return test
}

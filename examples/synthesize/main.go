// Synthesize prints synthetic-credit.csv. Its applicants are made up, and say
// nothing about real ones.
//
//	go run ./examples/synthesize > examples/synthetic-credit.csv
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

func main() { fmt.Print(applicants()) }

func applicants() string {
	var table strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	fmt.Fprintln(&table, "# Synthetic data from examples/synthesize: no real person is in it")
	fmt.Fprintln(&table, "age,income,debt_ratio,accounts,defaulted")
	for range 400 {
		age, wealth, debt, accounts := 21+random.IntN(50), random.NormFloat64(), random.Float64(), random.IntN(12)
		odds := math.Exp(0.03*float64(45-age) - 0.6*wealth + 3*(debt-0.5) + 0.15*float64(accounts-6) - 0.3)
		defaulted := "no"
		if random.Float64() < odds/(1+odds) {
			defaulted = "yes"
		}
		income := fmt.Sprintf("%.0f", 4000*math.Exp(0.4*wealth))
		if random.IntN(40) == 0 {
			income = "NA"
		}
		fmt.Fprintf(&table, "%d,%s,%.2f,%d,%s\n", age, income, debt, accounts, defaulted)
	}
	return table.String()
}

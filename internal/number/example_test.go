package number_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/loopcheck/loopcheck/internal/number"
)

func ExampleFloat() {
	stored, err := json.Marshal([]number.Float{0.5, number.Undefined()})
	if err != nil {
		log.Fatal(err)
	}
	var read []number.Float
	if err := json.Unmarshal(stored, &read); err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(stored), read[0].Defined(), read[1].Defined())
	// Output: [0.5,null] true false
}

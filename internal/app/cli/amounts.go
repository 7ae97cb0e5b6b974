package cli

import (
	"strconv"
	"strings"

	"github.com/symmatch/symmatch/matchmaker"
)

// listedAmounts is what a claim takes of a partitionable or shared resource, as -o json shows it.
type listedAmounts struct {
	Amounts map[string]float64  `json:"amounts,omitempty"`
	Devices map[string][]string `json:"devices,omitempty"`
}

func listAmounts(amounts []matchmaker.Amount) listedAmounts {
	if len(amounts) == 0 {
		return listedAmounts{}
	}
	listed := listedAmounts{Amounts: map[string]float64{}, Devices: map[string][]string{}}
	for _, a := range amounts {
		listed.Amounts[a.Name] = a.Quantity
		if len(a.Devices) > 0 {
			listed.Devices[a.Name] = a.Devices
		}
	}
	return listed
}

// amountsText returns amounts as a table shows them, such as "Cpus=2 GPUs=gpu0,gpu1".
// A part of a device follows its name, as in "GPUs=gpu0(0.25)".
func amountsText(amounts []matchmaker.Amount) string {
	words := make([]string, len(amounts))
	for i, a := range amounts {
		quantity := strconv.FormatFloat(a.Quantity, 'f', -1, 64)
		if len(a.Devices) > 0 {
			words[i] = a.Name + "=" + strings.Join(a.Devices, ",")
			if _, decimals, isPart := strings.Cut(quantity, "."); isPart {
				words[i] += "(0." + decimals + ")"
			}
		} else {
			words[i] = a.Name + "=" + quantity
		}
	}
	return strings.Join(words, " ")
}

package cli

import (
	"strconv"
	"strings"
)

// holdings are what a claim takes of a partitionable or shared resource.
type holdings struct {
	Amounts map[string]float64  `json:"amounts,omitempty"`
	Devices map[string][]string `json:"devices,omitempty"`
	words   []string
}

func (h *holdings) add(name string, quantity float64, devices []string) {
	if h.Amounts == nil {
		h.Amounts, h.Devices = map[string]float64{}, map[string][]string{}
	}
	word := name + "=" + strconv.FormatFloat(quantity, 'f', -1, 64)
	if h.Amounts[name] = quantity; len(devices) > 0 {
		h.Devices[name] = devices
		word = name + "=" + strings.Join(devices, ",")
	}
	h.words = append(h.words, word)
}

func (h *holdings) takes() string { return strings.Join(h.words, " ") }

package fit

import (
	"maps"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/document"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// readRequests returns what Kubernetes counts a pod as needing.
func readRequests(pod document.Value) resources {
	total, sidecars, atStart := resources{}, resources{}, resources{}
	for _, container := range elements(at(pod, "containers")) {
		total.add(containerRequests(container))
	}
	// An init container runs alone, but for the sidecars that started before it. Sidecars stay for good.
	for _, container := range elements(at(pod, "initContainers")) {
		requests := containerRequests(container)
		if at(container, "restartPolicy").Text() == "Always" {
			sidecars.add(requests)
			continue
		}
		requests.add(sidecars)
		atStart.raiseTo(requests)
	}
	total.add(sidecars)
	total.raiseTo(atStart)

	// Resources of the whole pod replace the sum. Its limit stands in only where no container asks.
	requests, limits := readResources(at(pod, "resources"))
	maps.Copy(limits, total)
	maps.Copy(limits, requests)
	total = limits

	total.add(readAmounts(at(pod, "overhead")))
	total[pods] = 1
	return total
}

// containerRequests lets a limit stand in for a missing request, as the API server does.
func containerRequests(container document.Value) resources {
	requests, limits := readResources(at(container, "resources"))
	maps.Copy(limits, requests)
	return limits
}

func readResources(v document.Value) (requests, limits resources) {
	var given struct {
		Requests document.Value `json:"requests"`
		Limits   document.Value `json:"limits"`
		Claims   document.Value `json:"claims"`
	}
	v.Decode(&given)
	return readAmounts(given.Requests), readAmounts(given.Limits)
}

func readAmounts(v document.Value) resources {
	var given map[string]document.Value
	v.Decode(&given)
	read := resources{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !given[name].IsSet() {
			continue // Helm's charts turn a default off with null.
		}
		text := given[name].Text()
		amount, ok := parseAmount(name, text)
		if !ok {
			given[name].Errorf(rule.Workload, `got %.80q, want a quantity of zero or more, such as "2", "500m" or "16Gi"`, text)
		}
		read[name] = amount
	}
	return read
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// peakMemory adds up the peak resident size, in KiB, of a process and of all that run below it.
// The jsii kernel is two Node processes, and getrusage would report only the largest of the three.
func peakMemory(pid int) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, fmt.Errorf("measuring memory needs Linux: %w", err)
	}
	var total int
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(peak, &total); err != nil {
		return 0, fmt.Errorf("reading VmHWM of process %d: %w", pid, err)
	}
	children, err := childrenOf(pid)
	if err != nil {
		return 0, err
	}
	for _, child := range children {
		size, err := peakMemory(child)
		if err != nil {
			return 0, err
		}
		total += size
	}
	return total, nil
}

func childrenOf(pid int) (children []int, err error) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	if len(lists) == 0 {
		return nil, fmt.Errorf("this kernel does not list the children of process %d", pid)
	}
	for _, list := range lists {
		text, err := os.ReadFile(list)
		if err != nil {
			return nil, err
		}
		for word := range strings.FieldsSeq(string(text)) {
			child, err := strconv.Atoi(word)
			if err != nil {
				return nil, err
			}
			children = append(children, child)
		}
	}
	return children, nil
}

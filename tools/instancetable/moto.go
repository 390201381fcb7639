package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
)

type motoData struct {
	// month is that of the release, which is the latest that the data can be from.
	version, month string
	specs          []*instance.Spec
	offered        map[string][]string
}

func readMoto(conda string) (*motoData, error) {
	records, _ := filepath.Glob(filepath.Join(conda, "conda-meta/moto-*.json"))
	folders, _ := filepath.Glob(filepath.Join(conda, "lib/python*/site-packages/moto/ec2/resources"))
	if len(records) == 0 || len(folders) == 0 {
		return nil, fmt.Errorf("the conda environment %s has no moto", conda)
	}
	text, err := os.ReadFile(records[0])
	if err != nil {
		return nil, err
	}
	var record struct {
		Version   string
		Timestamp int64
	}
	if err := json.Unmarshal(text, &record); err != nil {
		return nil, fmt.Errorf("%s: %w", records[0], err)
	}
	// Conda's records count seconds or milliseconds, as the tool that wrote them chose.
	if record.Timestamp > 1e11 {
		record.Timestamp /= 1000
	}
	data := &motoData{version: record.Version, month: time.Unix(record.Timestamp, 0).UTC().Format("2006-01")}
	if data.specs, err = readSpecs(folders[0]); err != nil {
		return nil, err
	}
	data.offered, err = readOfferings(folders[0])
	return data, err
}

// readSpecs puts moto's records in the list that the AWS CLI prints, so that they pass the reader of users' lists.
func readSpecs(resources string) ([]*instance.Spec, error) {
	var byName map[string]json.RawMessage
	if err := readGzippedJSON(filepath.Join(resources, "instance_types.json.gz"), &byName); err != nil {
		return nil, err
	}
	list, err := json.Marshal(map[string][]json.RawMessage{"InstanceTypes": slices.Collect(maps.Values(byName))})
	if err != nil {
		return nil, err
	}
	return instance.ReadSpecs(list)
}

func readOfferings(resources string) (map[string][]string, error) {
	files, _ := filepath.Glob(filepath.Join(resources, "instance_type_offerings/region/*.json.gz"))
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no offerings by region", resources)
	}
	offered := map[string][]string{}
	for _, file := range files {
		var offerings []struct{ InstanceType string }
		if err := readGzippedJSON(file, &offerings); err != nil {
			return nil, err
		}
		region := strings.TrimSuffix(filepath.Base(file), ".json.gz")
		for _, offering := range offerings {
			offered[region] = append(offered[region], offering.InstanceType)
		}
	}
	return offered, nil
}

func readGzippedJSON(path string, into any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(text).Decode(into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

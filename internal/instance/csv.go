package instance

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The file has comments, a row of dates, a row of regions, a row of headings, and a row for each type.
// A type that only Karpenter's lists name has no architecture.
const headerRows = 3

// column is a heading, and a pointer to the field under it.
type column struct {
	heading string
	field   any
}

func (s *Spec) columns() []column {
	return []column{
		{"name", &s.Name}, {"price", &s.Price}, {"network Mbps", &s.NetworkMbps}, {"branch ENIs", &s.BranchENIs}, {"Windows IPs", &s.WindowsIPs},
		{"arch", &s.Arch}, {"vCPUs", &s.VCPUs}, {"MiB", &s.MemoryMiB}, {"MHz", &s.ClockMHz}, {"CPU maker", &s.CPUMaker}, {"hypervisor", &s.Hypervisor},
		{"on-demand", &s.OnDemand}, {"Spot", &s.Spot}, {"disk GB", &s.DiskGB}, {"NVMe", &s.NVMe}, {"EBS Mbps", &s.EBSMbps},
		{"ENIs by card", &s.CardENIs}, {"default card", &s.DefaultCard}, {"IPs per ENI", &s.IPsPerENI}, {"EFAs", &s.EFAs},
		{"ENA", &s.ENA}, {"encrypts in transit", &s.EncryptsInTransit},
		{"GPU", &s.GPU.Name}, {"GPU maker", &s.GPU.Maker}, {"GPUs", &s.GPU.Count}, {"GPU MiB", &s.GPUMemoryMiB},
		{"accelerator", &s.Accelerator.Name}, {"accelerator maker", &s.Accelerator.Maker}, {"accelerators", &s.Accelerator.Count},
		{"Neuron cores", &s.NeuronCores}, {"nested virtualization", &s.NestedVirtualization}, {"enclaves", &s.Enclaves},
		{"regions (a bit for each)", &s.regions},
	}
}

// text spells the field. Zero is left empty, which keeps the file small.
func (c column) text() string {
	var text string
	switch field := c.field.(type) {
	case *string:
		return *field
	case *int:
		text = strconv.Itoa(*field)
	case *uint64:
		text = strconv.FormatUint(*field, 16)
	case *float64:
		text = strconv.FormatFloat(*field, 'f', -1, 64)
	case *bool:
		if *field {
			text = "y"
		}
	case *[]int:
		text = strings.Trim(fmt.Sprint(*field), "[]")
	}
	if text == "0" {
		return ""
	}
	return text
}

func (c column) parse(text string) (err error) {
	if text == "" {
		return nil
	}
	switch field := c.field.(type) {
	case *string:
		*field = text
	case *int:
		*field, err = strconv.Atoi(text)
	case *uint64:
		*field, err = strconv.ParseUint(text, 16, 64)
	case *float64:
		*field, err = strconv.ParseFloat(text, 64)
	case *bool:
		*field = true
	case *[]int:
		for word := range strings.FieldsSeq(text) {
			n, wordErr := strconv.Atoi(word)
			*field, err = append(*field, n), cmp.Or(err, wordErr)
		}
	}
	return err
}

func parseCSV(text string) (*Table, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comment, reader.FieldsPerRecord = '#', -1
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) < headerRows || len(rows[0]) != 3 {
		return nil, errors.New("it does not start with its dates, regions and headings")
	}
	t := &Table{Date: rows[0][1], PriceDate: rows[0][2], regions: rows[1][1:], named: make(map[string]Compiled, len(rows))}
	var read Spec
	columns := read.columns()
	for _, row := range rows[headerRows:] {
		if len(row) != len(columns) {
			return nil, fmt.Errorf("%s has %d columns, want %d", row[0], len(row), len(columns))
		}
		read = Spec{}
		for i, c := range columns {
			if err := c.parse(row[i]); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", row[0], c.heading, err)
			}
		}
		t.named[read.Name] = read.Compiled
		if read.Arch != "" {
			t.Specs = append(t.Specs, new(read))
		}
	}
	t.lineup = newLineup(t)
	return t, nil
}

// Sources are what the embedded table is written from.
type Sources struct {
	// Credits are lines of comment for the top of the file.
	Credits         []string
	Date, PriceDate string
	Specs           []*Spec
	Compiled        map[string]Compiled
	// Offered has the names of the types in each region.
	Offered map[string][]string
}

// WriteCSV writes the file that Builtin reads.
func (s Sources) WriteCSV(w io.Writer) error {
	regions := slices.Sorted(maps.Keys(s.Offered))
	if len(regions) > 64 {
		return fmt.Errorf("got %d regions, and a row has bits for 64", len(regions))
	}
	specs := map[string]*Spec{}
	for name := range s.Compiled {
		specs[name] = &Spec{Name: name}
	}
	for _, spec := range s.Specs {
		specs[spec.Name] = new(*spec)
	}
	for bit, region := range regions {
		for _, name := range s.Offered[region] {
			if spec := specs[name]; spec != nil && spec.Arch != "" {
				spec.regions |= 1 << bit
			}
		}
	}

	rows := [][]string{{"dates of descriptions and prices", s.Date, s.PriceDate}, append([]string{"regions"}, regions...), nil}
	for _, c := range new(Spec).columns() {
		rows[headerRows-1] = append(rows[headerRows-1], c.heading)
	}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		specs[name].Compiled = s.Compiled[name]
		var row []string
		for _, c := range specs[name].columns() {
			row = append(row, c.text())
		}
		rows = append(rows, row)
	}
	if _, err := io.WriteString(w, "# "+strings.Join(s.Credits, "\n# ")+"\n"); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(rows)
}

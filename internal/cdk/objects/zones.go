package objects

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
)

// zones finds the zones of the subnets that the app has named. Each costs a round trip, so it waits to be asked.
type zones struct {
	subnets map[string]awsec2.ISubnet
	known   map[string]string
}

// KnowSubnet remembers the subnet behind an id that a class selects.
func (all *Objects) KnowSubnet(id string, subnet awsec2.ISubnet) {
	if all.zones.subnets[id] == nil {
		all.Subnets = append(all.Subnets, subnet)
	}
	all.zones.subnets[id] = subnet
}

// of returns "" for an id of no known subnet, and for a subnet that was imported without its zone.
func (z zones) of(id string) string {
	zone, isKnown := z.known[id]
	if subnet := z.subnets[id]; subnet != nil && !isKnown {
		_ = cdkx.Attempt(func() { zone = *subnet.AvailabilityZone() })
		z.known[id] = zone
	}
	return zone
}

package plan

import (
	"fmt"
	"math"

	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/offering"
)

// Cost is a range of money.
type Cost struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// HoursInMonth is the average that AWS prices by.
const HoursInMonth = 730

// Plus returns the sum of two costs.
func (c Cost) Plus(other Cost) Cost {
	return Cost{rounded(c.Low + other.Low), rounded(c.High + other.High)}
}

// Monthly returns an hourly cost for a month.
func (c Cost) Monthly() Cost {
	return Cost{rounded(c.Low * HoursInMonth), rounded(c.High * HoursInMonth)}
}

// rounded drops what binary fractions add to a sum of prices.
func rounded(amount float64) float64 { return math.Round(amount*1e6) / 1e6 }

// lowestSpotShare is the least that Spot costs of the on-demand price: AWS gives its discount as up to 90%.
const lowestSpotShare = 0.1

// pricing works out costs, and keeps what they rest on.
type pricing struct {
	catalog *offering.Catalog
	// unpriced counts the nodes whose type has no price.
	unpriced int

	usesList, usesAccount, usesSpotHistory, estimatesSpot bool
	hasRange, hasReserved, hasAutoMode                    bool
}

// cost returns the range for one node, which EC2 launches as any offering from the cheapest to the dearest.
func (p *pricing) cost(pool *offering.Pool, cheapest, dearest offering.Offering) Cost {
	if cheapest.Price == 0 {
		p.unpriced++
		return Cost{}
	}
	_, isInAccount := p.catalog.Account.OnDemandPrices[cheapest.Type.Name]
	switch {
	case cheapest.CapacityType == manifest.Spot && !cheapest.IsEstimate:
		p.usesSpotHistory = true
	case isInAccount:
		p.usesAccount = true
	default:
		p.usesList = true
	}
	p.hasRange = p.hasRange || dearest.Price > cheapest.Price
	p.hasReserved = p.hasReserved || cheapest.CapacityType == manifest.Reserved
	p.hasAutoMode = p.hasAutoMode || pool.IsAutoMode()
	cost := Cost{cheapest.Price, max(cheapest.Price, dearest.Price)}
	if cheapest.IsEstimate {
		cost.Low, p.estimatesSpot = cost.Low*lowestSpotShare, true
	}
	return cost
}

func currencyOf(catalog *offering.Catalog) string {
	if catalog.Account.IsInYuan {
		return "CNY"
	}
	return "USD"
}

func listPrices(catalog *offering.Catalog) string {
	return "on-demand list prices in us-east-1 of " + catalog.Table.PriceDate
}

// basis says what the costs so far rest on.
func (p *pricing) basis() (sentences []string) {
	say := func(holds bool, sentence string) {
		if holds {
			sentences = append(sentences, sentence)
		}
	}
	say(p.usesList, "The costs rest on "+listPrices(p.catalog)+"; --account takes your own.")
	say(p.usesAccount, "The costs rest on the on-demand prices of --account.")
	say(p.usesSpotHistory, "Spot nodes are at the newest prices of --account.")
	say(p.estimatesSpot, "Without Spot prices, a Spot node counts from a tenth of the on-demand price to all of it.")
	say(p.hasRange, "EC2 may launch any type that Karpenter offers it, up to the dearest. On demand, it takes the cheapest that it has.")
	say(p.hasReserved, "A reserved node counts at the on-demand price, which its reservation costs in any case.")
	say(p.hasAutoMode, "Auto Mode's fee for each node comes on top.")
	say(len(sentences) > 0, "Volumes, traffic, licences and discounts are left out.")
	say(p.unpriced > 0, fmt.Sprintf("Nodes whose type has no known price are left out: %d.", p.unpriced))
	return sentences
}

// Package sample has one of everything. See [NewShop].
package sample

import (
	"io"

	"github.com/cdkkarpenter/cdkkarpenter/testdata/sample/internal/sizes"
)

// Limit is a lone constant.
const Limit = 3

// Size is an enum.
type Size string

// The sizes.
const (
	// Size_SMALL fits a pocket.
	Size_SMALL  Size = "small"
	Size_LARGE  Size = sizes.Large
	sizePrivate Size = "private"
)

// ShopProps is a struct.
type ShopProps struct {
	// Name is "a|b" or <other>.
	// Default: none.
	Name          *string
	Width, Height *float64 // In metres.
	privateField  int
}

// Shop is an interface.
type Shop interface {
	io.Closer
	// Sell takes an item.
	Sell(item *string) *bool
	privateMethod()
}

// NewShop opens a shop.
func NewShop(props *ShopProps) Shop { return nil }

// Area multiplies.
func (p *ShopProps) Area() float64 { return 0 }

// Count is a lone function.
func Count(shops ...Shop) int { return 0 }

func privateFunc() {}

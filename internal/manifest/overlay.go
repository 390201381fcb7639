package manifest

// NodeOverlay changes the price or the resources that Karpenter assumes for some instance types.
type NodeOverlay struct {
	Metadata Metadata        `json:"metadata"`
	Spec     NodeOverlaySpec `json:"spec"`
}

// Kind implements Object.
func (*NodeOverlay) Kind() Kind { return KindNodeOverlay }

// Meta implements Object.
func (o *NodeOverlay) Meta() *Metadata { return &o.Metadata }

// NodeOverlaySpec is a NodeOverlay's spec. Its requirements take no MinValues.
type NodeOverlaySpec struct {
	Requirements    Requirements      `json:"requirements"`
	Price           string            `json:"price,omitzero"`
	PriceAdjustment string            `json:"priceAdjustment,omitzero"`
	Capacity        map[string]string `json:"capacity,omitempty"`
	Weight          *float64          `json:"weight,omitzero"`
}

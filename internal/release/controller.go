package release

// Controller says who runs the objects of a target.
type Controller int

const (
	// SelfManaged is a Karpenter that is installed in the cluster.
	SelfManaged Controller = iota
	// AutoMode is the Karpenter that EKS runs. Its version is not published.
	AutoMode
	// Either is for objects of unknown origin. A pool is then Auto Mode's if its class is.
	Either
)

// Newest stands for a Karpenter of unknown version, since it refuses the least.
func Newest() Version { return Version{Minor: Lines[len(Lines)-1].Minor} }

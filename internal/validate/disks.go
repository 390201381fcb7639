package validate

import (
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/manifest"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

const devicesAt field.Path = "spec.blockDeviceMappings"

// familyDevices lists the volumes that Karpenter gives a family by default. The first one boots, and the last one
// holds images and pods' data. The Custom family has none.
func familyDevices(family string) []string {
	switch {
	case family == manifest.AL2 || family == manifest.AL2023:
		return []string{"/dev/xvda"}
	case family == manifest.Bottlerocket:
		return []string{"/dev/xvda", "/dev/xvdb"}
	case manifest.IsWindows(family):
		return []string{"/dev/sda1"}
	}
	return nil
}

// encryption warns where a volume takes the place of one of Karpenter's encrypted defaults.
// A volume from a snapshot is encrypted as its snapshot is, and "encrypted: false" is a decision.
func (c *checker) encryption(class *manifest.EC2NodeClassSpec) {
	own := familyDevices(class.Family())
	for i, device := range class.BlockDeviceMappings {
		if ebs := device.EBS; ebs != nil && ebs.Encrypted == nil && ebs.SnapshotID == "" && ebs.KMSKeyID == "" && slices.Contains(own, device.DeviceName) {
			c.report(rule.Unencrypted, devicesAt.Index(i), "Karpenter encrypts its default volume on %s, but this one is encrypted only if the account or the image "+
				"says so; set encrypted to true, which replaces running nodes", device.DeviceName)
		}
	}
}

// podVolume compares the volume that Karpenter counts for pods with the one that a stock image uses for them.
func (c *checker) podVolume(class *manifest.EC2NodeClassSpec) {
	devices, family := class.BlockDeviceMappings, stockFamily(class)
	own := familyDevices(family)
	if len(devices) == 0 || own == nil || family != class.Family() ||
		slices.ContainsFunc(devices, func(d manifest.BlockDeviceMapping) bool { return unresolved(d.DeviceName) }) {
		return
	}
	forPods := own[len(own)-1]
	root := slices.IndexFunc(devices, func(d manifest.BlockDeviceMapping) bool { return d.RootVolume != nil && *d.RootVolume })
	// User data can mount another volume for the kubelet. Bottlerocket's system volume can never serve as one.
	mayMount := class.UserData != nil && *class.UserData != ""
	switch {
	case root >= 0 && devices[root].DeviceName != forPods && (!mayMount || devices[root].DeviceName == own[0]):
		c.report(rule.PodVolume, devicesAt.Index(root).Child("rootVolume"), "Karpenter takes the size of this volume as the disk space for pods, "+
			"but %s keeps images and pods' data on %q; mark that device as the root volume, or none", family, forPods)
	case !mayMount && class.InstanceStorePolicy == "" && !slices.ContainsFunc(devices, func(d manifest.BlockDeviceMapping) bool { return d.DeviceName == forPods }):
		c.report(rule.PodVolume, devicesAt, "%s keeps images and pods' data on %q, which this list leaves out, so that volume has the image's size "+
			"and loses Karpenter's default encryption; add the device, or rename the one that you meant for pods", family, forPods)
	}
}

// nvidiaVolume checks the system volume of Bottlerocket's NVIDIA images, which are larger than its others.
func (c *checker) nvidiaVolume(at field.Path, class *manifest.EC2NodeClass) {
	if stockFamily(&class.Spec) != manifest.Bottlerocket {
		return
	}
	const grewIn release.Kubernetes = 37
	needed := 4.0
	if c.target.Kubernetes >= grewIn {
		needed = 6
	}
	for _, device := range class.Spec.BlockDeviceMappings {
		if device.DeviceName != "/dev/xvda" || device.EBS == nil {
			continue
		}
		if bytes, ok := manifest.ParseQuantity(device.EBS.VolumeSize); ok && bytes <= (needed-1)*(1<<30) {
			c.report(rule.VolumeSize, at, "this allows only instances with NVIDIA GPUs, for which Bottlerocket's image needs %s GiB on /dev/xvda, "+
				"but the class %s gives it %s; EC2 launches no instance on a volume smaller than its image", number(needed), quote(class.Metadata.Name), device.EBS.VolumeSize)
		}
	}
}

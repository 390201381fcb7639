package rule

import "github.com/cdkkarpenter/cdkkarpenter/internal/field"

// The rules about objects that every check of the cluster accepts, and that then fail without a word.
var (
	BudgetNoEffect     = warn("budget-no-effect", GroupUnworkable, "A budget that a stricter one always overrules, or freezes that leave no gap")
	ScheduleNeverFires = refuse("schedule-never-fires", GroupUnworkable, "A schedule that matches no date, such as 30 February")
	StartupTaint       = warn("startup-taint", GroupUnworkable, "A well-known taint in the wrong one of `taints` and `startupTaints`")
	ImageName          = warn("image-name", GroupUnworkable, "An image name or SSM parameter that does not suit the class, the pool or the cluster")
	Unencrypted        = register("unencrypted", GroupUnworkable, "A volume whose encryption is left to the image, where no default can be added", field.Error, field.Warning)
	WindowsTaint       = register("windows-taint", GroupUnworkable, "A Windows pool with no taint to keep Linux pods off", field.Error, field.Warning)
	KubeletDefault     = warn("kubelet-default", GroupUnworkable, "A setting that conflicts with the kubelet's defaults, or a label that the kubelet refuses")
	UserDataFormat     = warn("user-data-format", GroupUnworkable, "User data that does not suit the image family")
	NodeConfig         = register("node-config", GroupUnworkable, "A malformed NodeConfig. An unknown field is a warning", field.Error, field.Warning)
	BottlerocketValue  = warn("bottlerocket-setting", GroupUnworkable, "A Bottlerocket setting that is misspelt or has the wrong type")
	UserDataOverridden = register("user-data-overridden", GroupUnworkable, "A setting in the user data that Karpenter overwrites or drops", field.Error, field.Warning)
	UserDataUnseen     = warn("user-data-unseen", GroupUnworkable, "A kubelet setting in the user data that Karpenter needs for sizing nodes")
	TemplateLeftover   = warn("template-leftover", GroupUnworkable, "Text that Helm or Terraform would have rendered, such as `{{ .Values.name }}` or `$${NAME}`")
)

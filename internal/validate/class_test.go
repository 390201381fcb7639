package validate

import (
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

const bootVolume = "{deviceName: /dev/xvda, ebs: {encrypted: true, volumeSize: 20Gi}}"

func volume(ebs string) string {
	if !strings.Contains(ebs, "encrypted") {
		ebs += ", encrypted: true"
	}
	return "devices: [{deviceName: /dev/xvdb, ebs: {" + ebs + "}}, " + bootVolume + "]"
}

func interfaces(more string) string {
	return "class.spec.networkInterfaces: [{networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}, " + more + "]"
}

func toml11(text string) string {
	return `karpenter: «1.13.0|1.14.0», ` + bottlerocket + `class.spec.userData: "[settings]\n` + text + `"`
}

const (
	ownImage     = "class.spec.amiFamily: AL2023, "
	bottlerocket = "images: [{alias: bottlerocket@1.60.0}], "
	anyDisk      = `devices: [{deviceName: /dev/xvda, ebs: {encrypted: true, volumeSize: 20Gi}}], `
	mimeArchive  = `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\n\necho hello\n`
)

var classCases = []ruleCase{
	{rule.Required, `class.spec.instanceProfile: "", class.spec.role: «""|nodes»`, "role", "instance profile"},
	{rule.Exclusive, `class.spec.role: «nodes|""»`, "instanceProfile", "only one"},
	{rule.RoleName, `class.spec.instanceProfile: "", class.spec.role: "«arn:aws:iam::111122223333:role/|»nodes"`, "role", "name alone"},
	{rule.RoleName, `class.spec.instanceProfile: "", class.spec.role: «team/|»nodes`, "role", "new instance profiles"},
	{rule.ProfileName, `class.spec.instanceProfile: "«arn:aws:iam::111122223333:instance-profile/|»nodes"`, "instanceProfile", "name alone"},

	{rule.Required, `class.spec.subnetSelectorTerms: [«|{id: subnet-123}»]`, "subnetSelectorTerms", "at least one"},
	{rule.TooMany, `class.spec.subnetSelectorTerms: [` + entries(30, `{id: subnet-#}`) + `«, {id: subnet-a}|»]`, "subnetSelectorTerms", "30"},
	{rule.TooMany, `class.spec.subnetSelectorTerms: [{tags: {` + entries(20, `k#: a`) + `«, a: b|»}}]`, "tags", "20"},
	{rule.SelectorTerm, `class.spec.subnetSelectorTerms: [{«|tags: {a: b}»}]`, "subnetSelectorTerms[0]", "empty"},
	{rule.SelectorTerm, `class.spec.subnetSelectorTerms: [{tags: {a: "«|*»"}}]`, `tags["a"]`, `"*"`},
	{rule.SelectorTerm, `class.spec.subnetSelectorTerms: [{id: subnet-1«, |}, {»tags: {a: b}}]`, "subnetSelectorTerms[0]", "own"},
	{rule.IgnoredSetting, `class.spec.subnetSelectorTerms: [{id: subnet-2}, {id: subnet-1«, |}, {»tags: {a: b}}]`, "subnetSelectorTerms[1]", "do not narrow"},
	{rule.SelectorTerm, `class.spec.securityGroupSelectorTerms: [{«|name: a»}]`, "securityGroupSelectorTerms[0]", "empty"},
	{rule.SelectorTerm, `class.spec.securityGroupSelectorTerms: [{name: a«, |}, {»tags: {a: b}}]`, "securityGroupSelectorTerms[0]", "a name"},
	{rule.SelectorTerm, `class.spec.securityGroupSelectorTerms: [{name: a«, |}, {»id: sg-12345678}]`, "securityGroupSelectorTerms[0]", "an id"},
	{rule.SelectorTerm, `class.spec.capacityReservationSelectorTerms: [{ownerID: "111122223333"«|, instanceMatchCriteria: open»}]`, "Terms[0]", "selects nothing"},
	{rule.SelectorTerm, `class.spec.capacityReservationSelectorTerms: [{id: cr-1«, ownerID: "111122223333"|»}]`, "Terms[0]", "own"},
	{rule.SelectorTerm, `class.spec.placementGroupSelector: {id: pg-1«, name: racks|»}`, "placementGroupSelector", "exactly one"},
	{rule.IDFormat, `class.spec.subnetSelectorTerms: [{id: «s-11111|s-12345}, {id: s-67890}, {id: p-12345}, {id: p-67890»}]`, "id", "subnet-"},
	{rule.IDFormat, `class.spec.securityGroupSelectorTerms: [{id: «nodes|dummy-value-for-/nodes/group»}]`, "id", "sg-"},
	{rule.IDFormat, `class.spec.capacityReservationSelectorTerms: [{tags: {a: b}, ownerID: "«|1»11122223333"}]`, "ownerID", "12 digits"},
	{rule.IDPrefix, `class.spec.subnetSelectorTerms: [{id: «my-|»subnet-1}]`, "id", `"my-subnet-1"`},
	{rule.IDPrefix, `class.spec.securityGroupSelectorTerms: [{id: "sg-1«,sg-2|»"}]`, "id", "one id"},
	{rule.IDPrefix, volume(`snapshotID: «vol|snap»-1`), "snapshotID", "snap-"},

	{rule.Required, `images: [{id: ami-1234}], class.spec.amiFamily: «""|AL2»`, "amiFamily", "no alias"},
	{rule.Enum, anyDisk + `images: [{id: ami-1234}], class.spec.amiFamily: «Ubuntu|Custom»`, "amiFamily", "Custom"},
	{rule.SelectorTerm, ownImage + `images: [{owner: self«|, name: eks»}]`, "amiSelectorTerms[0]", "selects nothing"},
	{rule.SelectorTerm, ownImage + `images: [{id: ami-1}, {id: ami-2«, owner: self|»}]`, "amiSelectorTerms[1]", "own"},
	{rule.SelectorTerm, `images: [{alias: al2023@v20260101}«, {id: ami-1}|»]`, "amiSelectorTerms[0]", "alone"},
	{rule.IgnoredSetting, ownImage + `images: [{ssmParameter: /a«, id: ami-1|»}]`, "ssmParameter", "ignores the SSM parameter"},
	{rule.IgnoredSetting, ownImage + `images: [{ssmParameter: /a«, name: eks|»}]`, "amiSelectorTerms[0]", "do not narrow"},
	{rule.Alias, `images: [{alias: al2023«|@v20260101»}]`, "alias", "al2023@latest"},
	{rule.Alias, `images: [{alias: «AL|al»2023@v20260101}]`, "alias", `did you mean "al2023"`},
	{rule.Alias, `images: [{alias: windows2022@«v1|latest»}]`, "alias", "cannot be pinned"},
	{rule.Alias, bottlerocket + `devices: [` + device("/dev/xvdb", "") + `, ` + bootVolume + `], class.spec.amiFamily: «AL2023|Custom», class.spec.userData: "#!/bin/sh\necho"`, "amiFamily", `"Bottlerocket"`},
	{rule.AliasVersion, `images: [{alias: al2023@«|v»20260101}]`, "alias", "vYYYYMMDD"},
	{rule.AliasVersion, `images: [{alias: bottlerocket@v1.50«|.0»}]`, "alias", "v1.50.0"},
	{rule.AliasVersion, `images: [{alias: bottlerocket@«ami-0123456789abcdef0|v1.50.0»}]`, "alias", `a term with the id "ami-0123456789abcdef0"`},

	{rule.ReservedTag, `class.spec.tags: {karpenter.sh/«nodepool|discovery»: a}`, `tags["karpenter.sh/nodepool"]`, "reserves"},
	{rule.ReservedTag, `class.spec.tags: {"«kubernetes.io/cluster|example.org»/${Token[TOKEN.1]}": owned}`, `]}"]`, "reserves"},
	{rule.ReservedTag, `class.spec.tags: {"«|a»": ""}`, `tags[""]`, "empty"},
	{rule.EC2Tag, `class.spec.tags: {"aws«:|-»team": a}`, `team"]`, "aws:"},
	{rule.EC2Tag, `class.spec.tags: {"AWS«:|-»team": a}`, `team"]`, "in any case"},
	{rule.EC2Tag, `class.spec.tags: {é«a|»` + letters(127) + `: a}`, `a"]`, "128"},
	{rule.EC2Tag, `class.spec.tags: {a: é«a|»` + letters(255) + `}`, `tags["a"]`, "256"},
	{rule.EC2Tag, `class.spec.tags: {` + entries(46, `k#: a`) + `«, a: b|»}`, "tags", "46"},

	{rule.NumberRange, `kubelet.maxPods: «-1|1»`, "maxPods", "-1"},
	{rule.Kubelet, `kubelet.kubeReserved: {«mem|memory»: 1Gi}`, `kubeReserved["mem"]`, `"memory"`},
	{rule.Kubelet, `kubelet.systemReserved: {cpu: «-|»100m}`, `systemReserved["cpu"]`, "zero or more"},
	{rule.Quantity, `kubelet.kubeReserved: {memory: 1«GB|Gi»}`, `kubeReserved["memory"]`, "1GB"},
	{rule.LimitUnit, `kubelet.kubeReserved: {cpu: "200«|m»"}`, `kubeReserved["cpu"]`, "200 whole cores"},
	{rule.LimitUnit, `kubelet.kubeReserved: {memory: 512«m|Mi», pid: "1000"}`, `kubeReserved["memory"]`, "0.512 bytes"},
	{rule.LimitUnit, `kubelet.systemReserved: {memory: "«512|0»"}`, `systemReserved["memory"]`, "512Mi"},
	{rule.Quantity, `kubelet.evictionHard: {memory.available: «101|100»%}`, `available"]`, "percentage"},
	{rule.QuantityRange, `kubelet.evictionHard: {memory.available: "«|100Mi»"}`, `available"]`, "500Mi"},
	{rule.Kubelet, `kubelet: {evictionSoft: {memory.«free|available»: 5%}, evictionSoftGracePeriod: {memory.available: 1m}}`, `free"]`, "memory.available"},
	{rule.Kubelet, `kubelet: {evictionSoft: {pid.available: 5%}«|, evictionSoftGracePeriod: {pid.available: 1m}»}`, `evictionSoft["pid.available"]`, "grace period"},
	{rule.Kubelet, `kubelet: {evictionSoftGracePeriod: {pid.available: 1m}«|, evictionSoft: {pid.available: 5%}»}`, `Period["pid.available"]`, "threshold"},
	{rule.Kubelet, `kubelet: {imageGCHighThresholdPercent: «80|81», imageGCLowThresholdPercent: 80}`, "imageGCHighThresholdPercent", "more than"},
	{rule.KubeletValue, `kubelet: {evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: {pid.available: "«90|1.5m»"}}`, `Period["pid.available"]`, "duration"},
	{rule.KubeletValue, `kubelet.clusterDNS: [10.100.0.10, "«kube-dns|fd00::a»"]`, "clusterDNS[1]", "IP address"},

	{rule.BlockDevice, `devices: [{«|deviceName: /dev/xvda, »ebs: {encrypted: true, volumeSize: 20Gi}}]`, "deviceName", "/dev/xvda"},
	{rule.BlockDevice, `devices: [{deviceName: /dev/xvda«|, ebs: {encrypted: true, volumeSize: 20Gi}»}]`, "ebs", "needs a volume"},
	{rule.BlockDevice, `devices: [{deviceName: /dev/xvda, ebs: {encrypted: true, volumeSize: 20Gi}}, {deviceName: /dev/xvd«a|b», ebs: {encrypted: true, volumeSize: 20Gi}}]`, "[1].deviceName", "once"},
	{rule.Volume, `devices: [{deviceName: /dev/xvda, rootVolume: true, ebs: {encrypted: true, volumeSize: 1T}}, {deviceName: b, rootVolume: «true|false», ebs: {encrypted: true, volumeSize: 1T}}]`, "[1].rootVolume", "second"},
	{rule.Volume, volume(`volumeType: gp3«|, snapshotID: snap-1»`), "volumeSize", "snapshot"},
	{rule.Volume, volume(`volumeSize: "100«|G»"`), "volumeSize", "unit"},
	{rule.Volume, volume(`volumeSize: «18|17»Ti`), "volumeSize", "Gi"},
	{rule.Volume, volume(`volumeSize: 20Gi, volumeInitializationRate: 100«|, snapshotID: snap-1»`), "volumeInitializationRate", "snapshot"},
	{rule.Enum, volume(`volumeSize: 20Gi, volumeType: «GP3|gp3», iops: 3000`), "volumeType", `did you mean "gp3"`},
	{rule.NumberRange, volume(`volumeSize: 20Gi, volumeType: gp3, iops: 3000«.5|»`), "iops", "whole"},
	{rule.EBS, volume(`volumeSize: «|1»Ti`), "volumeSize", "1 to 65536"},
	{rule.EBS, volume(`volumeSize: 125«G|Gi», volumeType: st1`), "volumeSize", "125 to 16384 GiB"},
	{rule.EBS, volume(`volumeSize: 20Gi, volumeType: gp2, iops: «3000|0»`), "iops", "no such setting"},
	{rule.EBS, volume(`volumeSize: 20Gi, volumeType: io2«|, iops: 20000»`), "iops", "requires IOPS"},
	{rule.EBS, volume(`volumeSize: 1Gi, volumeType: gp3, iops: «-1|3000»`), "iops", "3000 to 80000"},
	{rule.EBS, volume(`volumeSize: 9Gi, volumeType: io1, iops: «99|100»`), "iops", "100 to 64000"},
	{rule.EBS, volume(`volumeSize: 20Gi, volumeType: gp3, iops: «10001|10000»`), "iops", "at most 10000"},
	{rule.EBS, volume(`volumeSize: 20Gi, volumeType: io1, iops: «1001|1000»`), "iops", "at most 1000"},
	{rule.EBS, volume(`volumeSize: 20Gi, volumeType: gp3, throughput: «751|750»`), "throughput", "3004"},
	{rule.EBS, volume(`volumeSize: 1Ti, volumeType: gp3, iops: 80000, throughput: «2001|2000»`), "throughput", "125 to 2000"},
	{rule.EBS, volume(`volumeSize: 20Gi, kmsKeyID: alias/a«|, encrypted: true»`), "encrypted", "true"},
	{rule.EBS, `devices: [{deviceName: /dev/xvda, ebs: {encrypted: true, volumeSize: 1Ti, volumeType: «sc1|gp3»}}]`, "volumeType", "boot"},
	{rule.EBS, `images: [{alias: windows2022@latest}], devices: [{deviceName: /dev/sda1, ebs: {encrypted: true, volumeSize: 1Ti, volumeType: «st1|gp2»}}]`, "volumeType", "boot"},
	{rule.VolumeSize, `devices: [{deviceName: /dev/xvda, ebs: {encrypted: true, volumeSize: «19|20»Gi}}]`, "volumeSize", "at least 20 for AL2023"},
	{rule.VolumeSize, `devices: [{deviceName: /dev/xvda, ebs: {encrypted: true, volumeSize: 8Gi}}]«|, ` + ownImage + `images: [{id: ami-1}]»`, "volumeSize", "smaller than its image"},
	{rule.VolumeSize, windows2022 + `devices: [{deviceName: /dev/sda1, ebs: {encrypted: true, volumeSize: «30|50»Gi}}]`, "volumeSize", "at least 50"},
	{rule.VolumeSize, bottlerocket + `devices: [{deviceName: /dev/xvda, ebs: {encrypted: true, volumeSize: «100|6»Gi}}«|, {deviceName: /dev/xvdb, ebs: {snapshotID: snap-1}}»]`, "volumeSize", `"/dev/xvdb"`},
	{rule.VolumeSize, bottlerocket + `devices: [{deviceName: /dev/xvda, ebs: {encrypted: true, volumeSize: 100Gi}}, {deviceName: /dev/xvdb, ebs: {encrypted: true, volumeSize: «4|100»Gi}}]`, "[0].ebs.volumeSize", "system volume"},
	{rule.VolumeSize, bottlerocket + `devices: [{deviceName: /dev/xvda, ebs: {encrypted: true, volumeSize: 10Gi}}, {deviceName: /dev/xvd«c|b», ebs: {encrypted: true, volumeSize: 1Ti}}]`, "[0].ebs.volumeSize", "system volume"},
	{rule.RootVolume, ownImage + `images: [{id: ami-1}], devices: [{deviceName: /dev/sda1, «|rootVolume: true, »ebs: {encrypted: true, volumeSize: 200Gi}}]`, "Mappings[0]", "20 GiB"},
	{rule.RootVolume, `images: [{id: ami-1}], class.spec.amiFamily: «AL2|Custom», devices: [{deviceName: /dev/sda1, ebs: {encrypted: true, volumeSize: 1Ti}}]`, "Mappings[0]", "rootVolume"},

	{rule.NotNodeConfig, `class.spec.userData: "«#cloud-config|apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig»\nspec: {}"`, "userData", "never joins"},
	{rule.NotNodeConfig, `class.spec.userData: "#!/bin/bash\necho 'limit«:|» 5' > /etc/limit"`, "userData", "MIME"},
	{rule.AL2UserData, `class.spec.userData: "#!/bin/bash\n«|# »/etc/eks/bootstrap.sh ${Token[TOKEN.1]}"`, "userData", "nodeadm"},
	{rule.AL2UserData, anyDisk + `class.spec.userData: "jq . /etc/kubernetes/kubelet/kubelet-config.json"«|, class.spec.amiFamily: Custom»`, "userData", "kubelet-config.json belongs to AL2"},
	{rule.UserData, `class.spec.userData: "` + mimeArchive + `«|--B--»"`, "userData", "--B--"},
	{rule.UserData, `class.spec.userData: "«MIME-Version: 1.0\n\n|»#!/bin/bash\necho"`, "userData", "Content-Type"},
	{rule.UserData, bottlerocket + `class.spec.userData: "«#!/bin/bash\necho hello|[settings]\nmotd = 'hello'»"`, "userData", "TOML"},
	{rule.UserData, bottlerocket + `class.spec.userData: "[settings.kubernetes]\nevent-qps = «'58'|58»"`, "userData", "event-qps"},
	{rule.UserData, bottlerocket + `class.spec.userData: "settings.«a.|»` + strings.Repeat("a.", 31) + `a = 'a.[{' # a.[{"`, "userData", "32 levels"},
	{rule.UserData, bottlerocket + `class.spec.userData: "[settings]\n` + strings.Repeat("a.a = {", 16) + `«a.|»a = 1` + strings.Repeat("}", 16) + `"`, "userData", "32 levels"},
	{rule.UserData, bottlerocket + `class.spec.userData: "[settings.bootstrap-commands.a]\nmode = 'once'\ncommands = «['echo']|[['echo']]»"`, "userData", "list of lists"},
	{rule.TooNew, toml11(`a = {b = 1,}`), "userData", "a comma at the end of an inline table is TOML 1.1, which needs Karpenter 1.14"},
	{rule.TooNew, toml11(`a = {\nb = 1}`), "userData", "line break"},
	{rule.TooNew, toml11(`a = \"\\x41\"`), "userData", "escape"},
	{rule.TooNew, toml11(`a = 07:32`), "userData", "seconds"},
	{rule.TooNew, `karpenter: 1.9.0, ` + bottlerocket + `class.spec.userData: "settings.a = {b = [\n1,\n], c = '\\x,}', d = \"\\\\x\\e\", e = 07:32:00«,|»}"`, "userData", "comma"},
	{rule.UserDataSize, anyDisk + `class.spec.amiFamily: Custom, class.spec.userData: «a|»` + letters(16384), "userData", "16385"},
	{rule.UserDataSize, bottlerocket + `class.spec.userData: "[settings]\n«|# »motd = '` + letters(16384) + `'"`, "userData", "16384"},
	{rule.UserDataHeadroom, `class.spec.userData: «a|»` + letters(14<<10), "userData", strconv.Itoa(14<<10 + 1)},

	{rule.Required, `class.spec.connectionTracking: {«|udpTimeout: 30»}`, "connectionTracking", "at least one"},
	{rule.NumberRange, `class.spec.metadataOptions.httpPutResponseHopLimit: «0|1»`, "httpPutResponseHopLimit", "64"},
	{rule.Required, interfaces(`{networkCardIndex: 1«|, deviceIndex: 0», interfaceType: interface}`), "[1].deviceIndex", "required"},
	{rule.NetworkInterfaces, interfaces(`{networkCardIndex: 0, deviceIndex: «0|1», interfaceType: efa-only}`), "networkInterfaces[1]", "once"},
	{rule.NetworkInterfaces, interfaces(`{networkCardIndex: 1, deviceIndex: 0, interfaceType: efa-only}, {networkCardIndex: «1|2», deviceIndex: 1, interfaceType: efa-only}`), "[2]", "EFA"},
	{rule.NetworkInterfaces, `class.spec.networkInterfaces: [{networkCardIndex: 0, deviceIndex: 0, interfaceType: «efa-only|interface»}]`, "networkInterfaces", "primary"},
}

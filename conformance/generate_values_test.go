package conformance

import (
	"maps"
	"slices"
	"strings"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
)

func letters(n int) string { return strings.Repeat("a", n) }

// labelKeys has upstream's own keys, and keys on both sides of each rule about them.
func labelKeys() []string {
	keys := slices.Concat(karpv1.WellKnownLabels.UnsortedList(), slices.Collect(maps.Keys(karpv1.NormalizedLabels)))
	slices.Sort(keys)
	return append(keys, "", "team", "Team", "example.org/a", "Example.org/a", "a/b/c", "/a", "a/", "a b", "-a", "a..b/c", "é", "K",
		letters(63), letters(64), letters(252)+"/"+letters(63), letters(253)+"/"+letters(63), letters(254)+"/a",
		"kubernetes.io/hostname", "node-role.kubernetes.io/x", "karpenter.sh", "karpenter.sh/x", "mykarpenter.sh/x", "a.karpenter.sh/x",
		"karpenter.sh/registered", "karpenter.sh.example.org/x", "karpenter.k8s.aws/instance-pods", "a.karpenter.k8s.aws/x", awsv1.LabelNodeClass,
		"karpenter.azure.com/sku-name")
}

var (
	labelValues = []string{
		"", "a", "A_b.c-d", "a-", "a b", "a/b", "example.org/b", letters(63), letters(64), "0", "1", "4", "007", "-1", "+1", "1.5", "99999999999999999999",
		"spot", "reserved", "ondemand", "dedicated", "host", "amd64", "arm64", "linux", "windows", "m", "m5", "m5.large", "true", "us-east-1a",
	}
	durationValues = []string{"0s", "30s", "5m", "1h", "1h30m", "1h30m0s", "1h0s", "30m1h", "1h1s", "30d", "1.5h", "-1h", "1ms", "60", "0", "Never", "never", "2562047h", "2562048h"}
	quantityValues = []string{
		"", "0", "1", "+1", "-1", "-0", "1.", ".5", ".", "100m", "1Gi", "1GB", "1gi", "1K", "1k", "1E", "1Ei", "1e3", "1E-3", "1e1.5", "1e3Gi", "1 Gi",
		"5%", "100%", "100.00%", "100.5%", "7.55%", "7.555%", "101%",
	}
	resourceNames = []string{
		"", "cpu", "memory", "mem", "pods", "pid", "nodes", "ephemeral-storage", "hugepages-1Gi", "nvidia.com/gpu", "amd.com/gpu",
		"vpc.amazonaws.com/efa", "vpc.amazonaws.com/pod-eni", "aws.amazon.com/neuron", "aws.amazon.com/neuroncore", "habana.ai/gaudi",
	}
	tagKeys = []string{
		"", "Name", "aws:x", "eks:eks-cluster-name", "eks:cluster-name", "kubernetes.io/cluster", "kubernetes.io/cluster/demo", "kubernetes.io/role",
		"karpenter.sh/nodepool", "karpenter.sh/nodeclaim", "karpenter.sh/discovery", "karpenter.k8s.aws/ec2nodeclass", letters(128), letters(129),
	}
	signalNames = append(karpv1.SupportedEvictionSignals.List(), "", "memory", "nodefs.inodesfree")
)

const mimeStart = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n\n--B\nContent-Type: text/x-shellscript\n\necho hello\n"

// textsFor returns the strings worth trying in a field, by the end of its path.
func textsFor(path string) []string {
	switch path[strings.LastIndex(path, ".")+1:] {
	case "name":
		return []string{"a", "a.b", "a-b", "A", "a_b", "a.", "-a", "a b", letters(63), letters(64), letters(253), letters(254)}
	case "key", "labels", "annotations":
		return labelKeys()
	case "value", "values[]", "labels{}":
		return labelValues
	case "annotations{}":
		return []string{"", "any text\n", letters(200 << 10), letters(256 << 10)}
	case "expireAfter", "terminationGracePeriod", "consolidateAfter", "duration", "evictionSoftGracePeriod{}":
		return durationValues
	case "limits{}", "capacity{}", "kubeReserved{}", "systemReserved{}", "evictionHard{}", "evictionSoft{}":
		return quantityValues
	case "limits", "capacity", "kubeReserved", "systemReserved":
		return resourceNames
	case "evictionHard", "evictionSoft", "evictionSoftGracePeriod":
		return signalNames
	case "tags":
		return tagKeys
	case "tags{}":
		return []string{"", "*", "a b", letters(256), letters(257)}
	case "group", "kind":
		return []string{"karpenter.k8s.aws", "karpenter.k8s.aws/v1", "eks.amazonaws.com", "EC2NodeClass", "NodeClass", "Node Class"}
	case "nodes":
		return []string{"0", "5", "05", "0%", "100%", "101%", "5.5%", "-1", "ten", "2147483647", "2147483648"}
	case "reasons[]":
		return []string{"Unhealthy", "Expired"}
	case "schedule":
		return []string{
			"@daily", "@daily ", " @daily", "@dailyish", "@reboot", "@every 1h", "@every 1h 2m 3s 4ms", "* * * * *", "*/15 0-6,20 ? JAN sun", "0 0 * * 7", "60 * * * *",
			"0 0 L * *", "0 0 * *", "0 0 0 * * *", "TZ=UTC 0 0 * * *", "CRON_TZ=UTC", "0\t0\t*\t*\t*", "0 0 * * *\n", "0  0 * * * ", "0\n\n0 * * *",
		}
	case "timeAdded":
		return []string{"2026-01-31T12:00:00.5+01:00", "2026-01-31T12:00:00,5Z", "2026-01-31T1:00:00Z", "2026-01-31t12:00:00z", "2026-02-30T12:00:00Z", "2026-01-31"}
	case "id", "snapshotID":
		var ids []string
		for _, prefix := range []string{"", "ami-", "subnet-", "sg-", "cr-", "pg-", "snap-"} {
			ids = append(ids, prefix, prefix+"0a", prefix+"A", prefix+"0-a", "x"+prefix+"0")
		}
		return ids
	case "ownerID":
		return []string{"111122223333", "11112222333", "self"}
	case "alias":
		return []string{
			"al2@latest", "al2023@latest", "al2023@v20240625", "al2023@20240625", "AL2023@latest", "al2023", "al2023@", "@latest", "al2023@a@b", "ubuntu@latest",
			"bottlerocket@1.50.0", "bottlerocket@v1.50.0-0123456789", "windows2019@latest", "windows2022@v1", "windows2022@latest@", "windows2025@latest",
		}
	case "volumeSize":
		return []string{"1Gi", "0Gi", "020Gi", "20", "20Mi", "1.5Gi", "59000Gi", "59001Gi", "64000G", "64001G", "17Ti", "18Ti", "58Ti", "59Ti", "Ti", "T", "64T", "65T"}
	case "price", "priceAdjustment":
		return []string{"0", "1.5", ".5", "1.", "+1", "-.5", "+150%", "-99.9%", "-100%", "-100.0%", "-101%", "10%", "$1"}
	case "userData":
		return []string{
			"", "#!/bin/bash\necho hello", "[settings]\nmotd = 'hello'", "settings = 1", "[settings]\nkubernetes = 1", "[settings\n", "a = 1\na = 2",
			"settings = {motd = 'a',\n}", "[settings]\nmotd = \"\\e\"", "[settings.bootstrap-commands.a]\ncommands = [['a']]\nmode = 'once'",
			"[settings.bootstrap-commands.a]\ncommands = ['a']", "[settings.kubernetes.static-pods.a]\nenabled = 'yes'",
			"[settings.kubernetes.credential-providers.a]\nimage-patterns = 'a'",
			mimeStart, mimeStart + "--B--\n", "\n" + mimeStart + "--B--\n", "Content-Type: text/plain\n\nhello", "MIME-Version: 1.0\n\nhello", letters(17 << 10),
		}
	default:
		return []string{"a", "a/b"}
	}
}

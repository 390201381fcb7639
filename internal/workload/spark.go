package workload

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/cdkkarpenter/cdkkarpenter/internal/kube"
)

const mebibyte kube.Quantity = 1000 << 20

// spark builds the pods as Spark and its operator do. A field of the application counts for more than its sparkConf.
func spark(_ *Set, spec value) []*role {
	conf, dynamic := spec.at("sparkConf"), spec.at("dynamicAllocation")
	setting := func(name string) value { return dynamic.at(name).or(conf.at("spark.dynamicAllocation." + name)) }
	instances := spec.at("executor").optional("instances").or(conf.at("spark.executor.instances"))

	executors := sparkPods(spec, "executor")
	if setting("enabled").isTrue() {
		least := max(instances.count(0), setting("minExecutors").count(0), setting("initialExecutors").count(0))
		executors.between(least, setting("maxExecutors").count(unbounded))
	} else {
		executors.times(instances.count(1), 0)
	}
	return []*role{sparkPods(spec, "driver"), executors}
}

func sparkPods(application value, name string) *role {
	given, conf := application.at(name), application.at("sparkConf")
	template := given.at("template")
	spec := decode[kube.PodSpec](template.at("spec"))

	cpu := given.optional("coreRequest").or(conf.at("spark.kubernetes." + name + ".request.cores"))
	cpu = cpu.or(given.optional("cores")).or(conf.at("spark." + name + ".cores"))
	requests := kube.Resources{"cpu": 1000, "memory": sparkMemory(application, name)}
	if cpu.isSet() {
		requests["cpu"] = cpu.quantity()
	}
	if gpu := given.at("gpu"); gpu.isSet() {
		requests[gpu.at("name").text()] = gpu.at("quantity").quantity()
	}
	main := mainContainer(&spec, "spark-kubernetes-"+name)
	main.Resources.Requests = merged(main.Resources.Requests, requests)

	spec.Containers = append(spec.Containers, decode[[]kube.Container](given.at("sidecars"))...)
	spec.InitContainers = append(spec.InitContainers, decode[[]kube.Container](given.at("initContainers"))...)
	spec.Tolerations = append(spec.Tolerations, decode[[]kube.Toleration](given.optional("tolerations"))...)
	spec.NodeSelector = merged(spec.NodeSelector, sparkSelector(application, name))
	if affinity := given.optional("affinity"); affinity.isSet() {
		spec.Affinity = decode[kube.Affinity](affinity)
	}
	checkPlacement(given, &spec)
	labels := merged(decode[kube.Meta](template.at("metadata")).Labels, decode[map[string]string](given.at("labels")))
	return newRole(merged(labels, map[string]string{"spark-role": name}), &spec, 1)
}

func sparkSelector(application value, name string) map[string]string {
	selector, conf := map[string]string{}, application.at("sparkConf")
	for _, prefix := range []string{"spark.kubernetes.node.selector.", "spark.kubernetes." + name + ".node.selector."} {
		for _, setting := range conf.names() {
			if label, ok := strings.CutPrefix(setting, prefix); ok {
				selector[label] = conf.at(setting).text()
			}
		}
	}
	maps.Copy(selector, decode[map[string]string](application.optional("nodeSelector")))
	maps.Copy(selector, decode[map[string]string](application.at(name).optional("nodeSelector")))
	return selector
}

// sparkMemory is the heap and its overhead, which is a share of the heap and at least 384 MiB unless it is given.
func sparkMemory(application value, name string) kube.Quantity {
	given, conf := application.at(name), application.at("sparkConf")
	language := application.at("type").text()
	factor := kube.Quantity(100)
	if language == "Python" || language == "R" {
		factor = 400
	}
	own := conf.at("spark." + name + ".memoryOverheadFactor")
	if own = own.or(application.at("memoryOverheadFactor")).or(conf.at("spark.kubernetes.memoryOverheadFactor")); own.isSet() {
		factor = min(own.quantity(), 1_000_000)
	}
	heap := given.optional("memory").or(conf.at("spark." + name + ".memory")).mebibytes(1024)
	overhead := given.optional("memoryOverhead").or(conf.at("spark." + name + ".memoryOverhead"))
	total := heap + overhead.mebibytes(max(heap*factor.Milli()/1000, 384))
	if name == "executor" && language == "Python" {
		total += conf.at("spark.executor.pyspark.memory").mebibytes(0)
	}
	if name == "executor" && conf.at("spark.memory.offHeap.enabled").isTrue() {
		total += conf.at("spark.memory.offHeap.size").mebibytesFrom("b", 0)
	}
	return kube.Quantity(min(total, int64(kube.MaxQuantity/mebibyte))) * mebibyte
}

var javaSize = regexp.MustCompile(`^(\d{1,15})(b|[kmgt]b?)?$`)

// mebibytes reads a size as Java spells it, in which "512m" is 512 MiB.
func (v value) mebibytes(otherwise int64) int64 { return v.mebibytesFrom("m", otherwise) }

// mebibytesFrom takes the unit of a bare number.
func (v value) mebibytesFrom(unit string, otherwise int64) int64 {
	if !v.isSet() || v.isDeployTime() {
		return otherwise
	}
	parts := javaSize.FindStringSubmatch(strings.ToLower(v.text()))
	if parts == nil {
		v.errorf(`got %.40q, want a size such as "512m" or "4g"`, v.text())
		return otherwise
	}
	n, _ := strconv.ParseFloat(parts[1], 64) // The pattern allows only digits.
	power := strings.IndexByte("bkmgt", cmp.Or(parts[2], unit)[0])
	return int64(min(math.Ldexp(n, 10*power-20), float64(kube.MaxQuantity/mebibyte)))
}

// merged returns a new map, in which the second's entries win.
func merged[M ~map[string]V, V any](first, second M) M {
	both := make(M, len(first)+len(second))
	maps.Copy(both, first)
	maps.Copy(both, second)
	return both
}

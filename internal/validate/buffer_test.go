package validate

import "github.com/cdkkarpenter/cdkkarpenter/internal/rule"

func bufferWith(spec string) string { return "buffer: {metadata: {name: spare}, spec: {" + spec + "}}" }

var bufferCases = []ruleCase{
	{rule.EmptyBuffer, bufferWith(`replicas: 1«|, podTemplateRef: {name: web}»`), "spec", "which pods to keep room for"},
	{rule.Required, bufferWith(`podTemplateRef: {name: web}«|, replicas: 1»`), "spec", "want replicas or limits"},
	{rule.Exclusive, bufferWith(`replicas: 1, podTemplateRef: {name: web}«, scalableRef: {kind: Deployment, name: web}|»`), "scalableRef", "keep one"},
}

package main

import (
	"fmt"
	"regexp"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/cdkkarpenter/cdkkarpenter/internal/account"
	"github.com/cdkkarpenter/cdkkarpenter/internal/instance"
	"github.com/cdkkarpenter/cdkkarpenter/internal/kustomize"
	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
	"github.com/cdkkarpenter/cdkkarpenter/internal/snapshot"
)

// targetFlags add to what the sources say, or override it.
type targetFlags struct {
	KarpenterVersion  string            `placeholder:"VERSION" help:"Karpenter's version. Default: that of its chart or Deployment in the sources, else ${karpenter}."`
	KubernetesVersion string            `placeholder:"VERSION" help:"The cluster's version, such as 1.34. Default: that of the template's cluster."`
	Region            string            `placeholder:"REGION" help:"The cluster's region. Default: that of the cloud assembly, else any."`
	Set               map[string]string `placeholder:"NAME=VALUE" mapsep:"none" help:"Fill a placeholder or a template's parameter. May be repeated."`
	InstanceTypes     string            `placeholder:"FILE" help:"What 'aws ec2 describe-instance-types' prints, in place of the built-in list."`
	Account           []string          `placeholder:"FILE" sep:"none" help:"What an aws command prints of your prices, offerings or subnets. May be repeated."`
	ExternalClass     []string          `placeholder:"NAME" help:"Classes that pools may use, although the sources lack them."`
	Exclude           []string          `placeholder:"GLOB" sep:"none" help:"Leave out the files and folders that match. May be repeated."`
}

// sourceFlags are those of a command that reads one set of sources.
type sourceFlags struct {
	Sources []string `arg:"" name:"source" help:"A cloud assembly, a template, a file of manifests, a folder of those, or -."`
	Cluster string   `placeholder:"NAME" help:"Read only this one of the templates' clusters."`
	targetFlags
}

type outputFlag struct {
	Output string `short:"o" enum:"text,json,markdown" default:"text" help:"One of text, json and markdown."`
}

var regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)

func (f targetFlags) options(c *console) (o snapshot.Options, err error) {
	o = snapshot.Options{
		Target: release.Target{Region: f.Region}, Values: f.Set, ExternalClasses: f.ExternalClass, Exclude: f.Exclude,
		Kustomize: kustomize.Build, Stdin: c.in,
	}
	for _, glob := range f.Exclude {
		if !doublestar.ValidatePathPattern(glob) {
			return o, fmt.Errorf(`--exclude: got %q, want a glob such as "charts/**" or "*.tf"`, glob)
		}
	}
	if f.KarpenterVersion != "" {
		if o.Target.Karpenter, err = snapshot.ParseKarpenter(f.KarpenterVersion); err != nil {
			return o, fmt.Errorf("--karpenter-version: %w", err)
		}
	}
	if f.KubernetesVersion != "" {
		if o.Target.Kubernetes, err = release.ParseKubernetes(f.KubernetesVersion); err != nil {
			return o, fmt.Errorf("--kubernetes-version: %w", err)
		}
	}
	if f.Region != "" && !regionName.MatchString(f.Region) {
		return o, fmt.Errorf(`--region: got %q, want a region such as "eu-west-1"`, f.Region)
	}
	if f.InstanceTypes != "" {
		if o.Instances, err = instance.ReadFile(f.InstanceTypes); err != nil {
			return o, fmt.Errorf("--instance-types: %w", err)
		}
	}
	if o.Account, err = account.Read(f.Account); err != nil {
		return o, fmt.Errorf("--account: %w", err)
	}
	return o, nil
}

// optionsAbout adds --cluster, and what the answer rests on, besides the pools.
func (f sourceFlags) optionsAbout(c *console, about snapshot.Content) (snapshot.Options, error) {
	options, err := f.options(c)
	options.Cluster, options.About = f.Cluster, about
	return options, err
}

// read reads the sources of a verb that answers a question about them.
func (f sourceFlags) read(r *report, about snapshot.Content) (*snapshot.Sources, error) {
	options, err := f.optionsAbout(r.console, about)
	if err != nil {
		return nil, err
	}
	return r.read(f.Sources, options)
}

//go:build e2e

package rehearsal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A call is one request to AWS.
type call struct {
	accessKey, region, service string
	action                     string     // such as ec2:CreateFleet
	params                     url.Values // of a JSON request, only the strings at the top
	isJSON                     bool
}

var credentialScope = regexp.MustCompile(`Credential=([^/]+)/\d+/([^/]+)/([^/]+)/`)

// readCall leaves the request fit to be forwarded.
func readCall(r *http.Request) (*call, error) {
	scope := credentialScope.FindStringSubmatch(r.Header.Get("Authorization"))
	if scope == nil {
		return nil, fmt.Errorf("%s %s is not signed", r.Method, r.URL)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))

	c := &call{accessKey: scope[1], region: scope[2], service: scope[3], params: url.Values{}}
	if _, operation, ok := strings.Cut(r.Header.Get("X-Amz-Target"), "."); ok {
		c.action, c.isJSON = c.service+":"+operation, true
		var members map[string]any
		err = json.Unmarshal(body, &members)
		for name, value := range members {
			if text, ok := value.(string); ok {
				c.params.Set(name, text)
			}
		}
	} else if name, ok := strings.CutPrefix(r.URL.Path, "/clusters/"); ok && r.Method == http.MethodGet {
		c.action, c.isJSON = "eks:DescribeCluster", true
		c.params.Set("Name", name)
	} else {
		c.params, err = url.ParseQuery(string(body))
		c.action = c.service + ":" + c.params.Get("Action")
	}
	return c, err
}

// all returns the distinct values of the parameters whose whole names match the pattern.
func (c *call) all(pattern string) []string {
	matches := regexp.MustCompile("^" + pattern + "$").MatchString
	var values []string
	for name := range c.params {
		if matches(name) {
			values = append(values, c.params.Get(name))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// tags reads a numbered list of tags, such as Tag.1.Key and Tag.1.Value.
func (c *call) tags(list string) map[string]string {
	tags := map[string]string{}
	for i := 1; ; i++ {
		tag := fmt.Sprintf("%s.%d.", list, i)
		if !c.params.Has(tag + "Key") {
			return tags
		}
		tags[c.params.Get(tag+"Key")] = c.params.Get(tag + "Value")
	}
}

// tagSpecifications returns the tags for new EC2 resources, by type of resource.
func (c *call) tagSpecifications() map[string]map[string]string {
	tags := map[string]map[string]string{}
	for i := 1; ; i++ {
		specification := fmt.Sprintf("TagSpecification.%d.", i)
		if !c.params.Has(specification + "ResourceType") {
			return tags
		}
		tags[c.params.Get(specification+"ResourceType")] = c.tags(specification + "Tag")
	}
}

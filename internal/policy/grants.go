package policy

import (
	"slices"
	"strings"
)

// MaxInlineSize is how many characters IAM allows for all the inline policies of one role.
const MaxInlineSize = 10240

// Grants are the things that classes refer to, and that the controller's own policy does not cover.
type Grants struct {
	roles, keys, aliases, parameters []string
}

// AddRole lets the controller launch instances with a role.
func (g *Grants) AddRole(arn string) { addOnce(&g.roles, arn) }

// AddKeyArn lets the controller encrypt volumes with the key of that ARN.
func (g *Grants) AddKeyArn(arn string) { addOnce(&g.keys, arn) }

// AddKey takes a key in any form that EC2 does: an id, an alias, or the ARN of either.
func (g *Grants) AddKey(in Account, key string) {
	if !strings.HasPrefix(key, "arn:") {
		if !strings.HasPrefix(key, "alias/") {
			key = "key/" + key
		}
		key = in.ARN("kms", key)
	}
	if strings.Contains(key, ":alias/") {
		addOnce(&g.aliases, key)
	} else {
		g.AddKeyArn(key)
	}
}

// AddKeyOrAlias takes a deploy-time name that may be the id of a key, in any account, or an alias less its prefix.
func (g *Grants) AddKeyOrAlias(in Account, name string) {
	g.AddKey(in, "alias/"+name)
	in.ID = "*"
	g.AddKey(in, name)
}

// AddParameter lets the controller read an image id, by the parameter's name or ARN.
func (g *Grants) AddParameter(in Account, name string) {
	switch {
	case strings.HasPrefix(name, "/aws/service/"): // the controller's own policy has these
	case strings.HasPrefix(name, "arn:"):
		addOnce(&g.parameters, name)
	default:
		addOnce(&g.parameters, in.ARN("ssm", "parameter/"+strings.TrimPrefix(name, "/")))
	}
}

// Add takes in other grants, and reports whether any of them was new.
func (g *Grants) Add(other Grants) bool {
	before := g.count()
	addOnce(&g.roles, other.roles...)
	addOnce(&g.keys, other.keys...)
	addOnce(&g.aliases, other.aliases...)
	addOnce(&g.parameters, other.parameters...)
	return g.count() > before
}

// IsEmpty reports whether there is nothing to grant.
func (g *Grants) IsEmpty() bool { return g.count() == 0 }

func (g *Grants) count() int { return len(g.roles) + len(g.keys) + len(g.aliases) + len(g.parameters) }

func addOnce(list *[]string, items ...string) {
	for _, item := range items {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
}

// Document returns the grants as one policy.
func (g *Grants) Document(in Account) Document {
	useKey := func() Statement {
		return allowing("", "kms:CreateGrant", "kms:Decrypt", "kms:DescribeKey", "kms:Encrypt",
			"kms:GenerateDataKey", "kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncryptFrom", "kms:ReEncryptTo").
			when(equals("kms:ViaService", "ec2."+in.Region+".amazonaws.com")) // KMS has this suffix in every partition
	}
	var statements []Statement
	if len(g.roles) > 0 {
		statements = append(statements, allowing("", "iam:PassRole").on(g.roles...).when(passedToEC2()))
	}
	if len(g.keys) > 0 {
		statements = append(statements, useKey().on(g.keys...))
	}
	for _, arn := range g.aliases {
		keys, hasAlias := byAlias(arn)
		statements = append(statements, useKey().on(keys).when(hasAlias))
	}
	if len(g.parameters) > 0 {
		statements = append(statements, allowing("", "ssm:GetParameter").on(g.parameters...))
	}
	return Document{Name: "Grants", Statements: statements}
}

// byAlias returns the resource and the condition for an alias's key. IAM matches a key by its own ARN, never by an alias's.
func byAlias(arn string) (keys string, hasAlias clause) {
	owner, name, _ := strings.Cut(arn, ":alias/")
	return owner + ":key/*", clause{"ForAnyValue:StringEquals", "kms:ResourceAliases", []string{"alias/" + name}}
}

func passedToEC2() clause {
	return equals("iam:PassedToService", "ec2.amazonaws.com", "ec2.amazonaws.com.cn")
}

// Package cdkx holds all that leans on the CDK's internals: protected members, the ids of a construct's children, and
// the form in which jsii passes values. When a new CDK breaks this library, look here first.
package cdkx

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/cdkkarpenter/cdkkarpenter/internal/token"
	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

// Attempt returns as an error what the CDK throws, as it does for an attribute that an import was not given.
func Attempt(call func()) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	call()
	return nil
}

// Referenced returns the resource or parameter whose attribute a deploy-time value is, or else nil.
func Referenced(value string) constructs.IConstruct {
	var found awscdk.IResolvable
	if token.IsWhole(value) {
		_ = Attempt(func() { found = awscdk.Tokenization_ReverseCompleteString(&value) }) // it may only look like a token
	}
	if reference, ok := found.(awscdk.Reference); ok {
		return reference.Target()
	}
	return nil
}

// IsForgedToken reports whether a text has something that looks like one of the CDK's placeholders, but is none.
func IsForgedToken(text string) bool {
	return token.InString(text) && Attempt(func() { awscdk.Tokenization_ReverseString(&text) }) != nil
}

// AsScope casts an imported resource, which is a construct in JavaScript but only an IConstruct in Go.
func AsScope(c constructs.IConstruct) (scope constructs.Construct) {
	jsii.UnsafeCast(c, &scope)
	return scope
}

// PhysicalName is the name that the app gave a resource. Without one it is a deploy-time value that resolves to nothing.
func PhysicalName(resource awscdk.Resource) string { return *resource.PhysicalName() }

// AnyList suits the L1 properties that take either ids or constructs.
func AnyList(ids []string) *[]any {
	list := make([]any, len(ids))
	for i, id := range ids {
		list[i] = id
	}
	return &list
}

// WithNulls marks each nil in plain values, which jsii would drop, as a JSON null.
func WithNulls(plain any) any {
	return values.MapLeaves(plain, func(leaf any) any {
		if leaf == nil {
			return awscdk.JsonNull_INSTANCE()
		}
		return leaf
	})
}

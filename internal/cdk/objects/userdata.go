package objects

import (
	"cmp"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/stacks"
)

// UserDataText drops the tags around a Windows script, because Karpenter puts it inside its own.
func UserDataText(userData awsec2.UserData) string {
	text := *userData.Render()
	if script, ok := strings.CutPrefix(text, "<powershell>"); ok {
		return strings.TrimSuffix(strings.TrimSuffix(script, "<persist>true</persist>"), "</powershell>")
	}
	return text
}

// FollowUserData has Render pick up the commands that are added after a class was made. The user data may be nil.
func (all *Objects) FollowUserData(class *stacks.Object, userData awsec2.UserData) {
	all.userData[class.Entry] = userData
}

func (all *Objects) refreshUserData(o *stacks.Object) {
	userData := all.userData[cmp.Or(o.Base, o.Entry)]
	if userData == nil {
		return
	}
	if text, spec := UserDataText(userData), o.ClassSpec(); text != *spec.UserData {
		spec.UserData = &text
		all.update(o)
	}
}

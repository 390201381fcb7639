package chart

import (
	"cmp"
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/values"
)

const (
	// restartVariable is read by nothing. A pod keeps the credentials that it started with, so the role has to be in
	// the pods' template for a new role to replace them.
	restartVariable = "CONTROLLER_ROLE_ARN"

	// EKS's webhook uses the same names. It adds nothing that a pod has already, and neither variable if the pod has one.
	roleVariable, tokenVariable = "AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE"
	tokenVolume, tokenFolder    = "aws-iam-token", "/var/run/secrets/eks.amazonaws.com/serviceaccount"
)

// addIdentity makes the controller's pods restart with their new identity when that changes.
func (s Settings) addIdentity(merged map[string]any) {
	if role := cmp.Or(s.IRSARoleArn, s.PodIdentityRoleArn); role != "" {
		addEntry(merged, map[string]any{"name": restartVariable, "value": role}, "controller", "env")
	}
	env, _ := values.Get(merged, "controller", "env").([]any)
	namesToken := func(entry any) bool {
		fields, _ := entry.(map[string]any)
		return fields["name"] == tokenVariable
	}
	switch {
	case s.IRSARoleArn == "":
	case !mayHaveOwnToken(merged):
		s.addWebIdentity(merged)
	case slices.ContainsFunc(env, namesToken):
		addEntry(merged, map[string]any{"name": roleVariable, "value": s.IRSARoleArn}, "controller", "env")
	}
}

// addWebIdentity does what EKS's webhook would for IRSA. The webhook prefers Pod Identity while the service account
// has an association, and on a change to IRSA CloudFormation deletes that only after the new pods have started.
func (s Settings) addWebIdentity(merged map[string]any) {
	audience := values.Get(merged, "serviceAccount", "annotations", "eks.amazonaws.com/audience")
	if isUnset(audience) {
		audience = "sts.amazonaws.com"
	}
	token := map[string]any{"audience": audience, "expirationSeconds": 86400.0, "path": "token"}
	sources := []any{map[string]any{"serviceAccountToken": token}}
	addEntry(merged, map[string]any{"name": tokenVolume, "projected": map[string]any{"sources": sources}}, "extraVolumes")
	addEntry(merged, map[string]any{"name": tokenVolume, "mountPath": tokenFolder, "readOnly": true}, "controller", "extraVolumeMounts")
	addEntry(merged, map[string]any{"name": roleVariable, "value": s.IRSARoleArn}, "controller", "env")
	addEntry(merged, map[string]any{"name": tokenVariable, "value": tokenFolder + "/token"}, "controller", "env")
}

// mayHaveOwnToken is true if the user's values mount a token, or hide until the deploy whether they do.
func mayHaveOwnToken(merged map[string]any) bool {
	isToken := func(entry any) bool {
		fields, _ := entry.(map[string]any)
		return isDeferred(entry) || fields["name"] == tokenVolume || fields["name"] == tokenVariable || fields["mountPath"] == tokenFolder
	}
	return slices.ContainsFunc([][]string{{"extraVolumes"}, {"controller", "extraVolumeMounts"}, {"controller", "env"}}, func(keys []string) bool {
		list := values.Get(merged, keys...)
		entries, _ := list.([]any)
		return isDeferred(list) || slices.ContainsFunc(entries, isToken)
	})
}

func addEntry(merged, entry map[string]any, keys ...string) {
	entries, _ := values.Get(merged, keys...).([]any)
	set(merged, append(entries, entry), keys...)
}

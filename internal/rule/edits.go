package rule

import "github.com/cdkkarpenter/cdkkarpenter/internal/field"

// RiskyEdit is about a template that is right in itself, but that may follow one which made something else.
var RiskyEdit = register("risky-edit", GroupInstallation,
	"The stack leaves out or moves something that an earlier deploy may have made; see [changing](changing.md)", field.Warning, field.Note)

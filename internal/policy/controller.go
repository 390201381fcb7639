package policy

import (
	"slices"

	"github.com/cdkkarpenter/cdkkarpenter/internal/release"
)

// Options selects the statements of the controller's policy.
type Options struct {
	Version release.Version
	// Queue lets the controller read the interruption queue.
	Queue bool
	// QueueKey lets it decrypt the queue's messages with a KMS key.
	QueueKey bool
	// ZonalShift lets it see whether the cluster has been shifted away from a zone.
	ZonalShift bool
}

// Controller returns upstream's policy for the version, with upstream's Sids, and a grant for Spot's
// service-linked role. One managed policy cannot hold it all, so it is always the two documents Launch and Support.
//
// The text is for Fn::Sub. Besides pseudo parameters it uses ${ClusterName}, ${NodeRoleArn} and, with a queue,
// ${QueueArn} and perhaps ${QueueKeyArn}.
func Controller(o Options) []Document {
	support := slices.Concat(profileStatements(), readStatements(), []Statement{spotRoleStatement()})
	if o.Queue {
		support = append(support, queueStatement())
	}
	if o.QueueKey {
		support = append(support, allowing("AllowInterruptionQueueDecryption", "kms:Decrypt").on("${QueueKeyArn}").
			when(equals("kms:ViaService", "sqs.${AWS::Region}.amazonaws.com")))
	}
	if o.ZonalShift {
		support = append(support, zonalShiftStatement())
	}
	documents := []Document{{Name: "Launch", Statements: launchStatements()}, {Name: "Support", Statements: support}}
	for _, line := range o.Version.Lines() {
		for _, permission := range line.Permissions {
			extend(documents, permission)
		}
	}
	return documents
}

func extend(documents []Document, p release.Permission) {
	for _, document := range documents {
		for i := range document.Statements {
			s := &document.Statements[i]
			if s.Sid != p.Sid {
				continue
			}
			if p.Action != "" {
				s.Action = append(s.Action, p.Action)
			}
			if p.EC2Resource != "" {
				s.Resource = append(s.Resource, ec2Resources(p.EC2Resource)...)
			}
		}
	}
}

package protect

import (
	"github.com/cdkkarpenter/cdkkarpenter/internal/cdk/cdkx"
	"github.com/cdkkarpenter/cdkkarpenter/internal/field"
	"github.com/cdkkarpenter/cdkkarpenter/internal/guard"
	"github.com/cdkkarpenter/cdkkarpenter/internal/rule"
)

// fitLimits gives up gates, and then the guard, so that a stack that fits CloudFormation's limits without them still
// fits. It reports whether the stack gets the guard.
func (s *stack) fitLimits() (guards bool, problems field.Problems) {
	in := s.in
	fixed, text := 0, 0
	if s.kubernetes != "" {
		fixed = 2 // Guard and Deployed
	}
	if in.ProtectNodes {
		fixed = 4 // and MayDeploy and Latch
		if _, _, looks := s.found(); looks {
			fixed++
		}
		// Escaping makes the text about a quarter longer.
		text = (len(s.record.Objects(in.ClassKind)) + len(s.record.Commit()) + len(s.record.Proposal(guard.Found{}))) * 5 / 4
	}
	wanted := fixed
	for _, g := range s.gates {
		wanted += g.resources()
	}
	resources, bytes := in.Room(s.Stack, in.Stage, wanted)
	left := min(resources, (bytes-text)/cdkx.HandlerResourceBytes) - fixed
	guards = in.ProtectNodes && left >= 0

	const spread = "spread the pools and classes over more stacks"
	if in.ProtectNodes && !guards {
		problems.Warnf(rule.Unprotected, "ProtectNodes", "%s is too close to CloudFormation's limits for the guard, so none of "+
			"its deploys is refused; %s", s.Path, spread)
	}
	for i, g := range s.gates {
		if left -= g.resources(); left < 0 {
			problems.Warnf(rule.Unprotected, "WaitForReady", "%s is too close to CloudFormation's limits for a deploy to wait for "+
				"%d of its objects, such as %s %q; %s", s.Path, len(s.gates)-i, g.Kind(), g.Name(), spread)
			s.gates = s.gates[:i]
			break
		}
	}
	return guards, problems
}

func (g *gate) resources() int {
	switch g.first {
	case nil:
		return 1
	case g:
		return 2 + pauseResources
	}
	return 2
}

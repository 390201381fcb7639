//go:build e2e

package rehearsal

import (
	"cmp"
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A world is all that one scenario runs against. Scenarios share nothing, so they can run side by side.
type world struct {
	t       *testing.T
	account *account
	proxy   *proxy

	cluster    *cluster    // nil until startKubernetes
	controller *controller // nil unless its chart is installed

	functions       map[string]function // by service token
	takenKeys       map[string]bool     // the natural keys of the resources that exist
	stacks          []*stack
	accessEntries   sync.Map // from role ARN to type of entry
	associations    sync.Map // from service account to role ARN
	fargateProfiles sync.Map // from name to fargateProfile
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, account: startAccount(t), functions: map[string]function{}, takenKeys: map[string]bool{}}
	w.proxy = startProxy(t, w.account)
	return w
}

func (w *world) startKubernetes() *world {
	w.cluster = startCluster(w.t)
	w.startKubelets()
	return w
}

// await waits until the check passes. A denied call or a crashed controller ends the wait at once.
func (w *world) await(check func() error) error {
	return poll(check, func() error {
		if w.controller != nil {
			return cmp.Or(w.proxy.denied(), w.controller.alive())
		}
		return w.proxy.denied()
	})
}

// step runs a named part of a scenario, which ends there if the part fails or a call is denied.
func (w *world) step(name string, do func(t *testing.T)) {
	if !w.t.Run(name, func(t *testing.T) { do(t); assert.NoError(t, w.proxy.denied()) }) {
		w.t.FailNow()
	}
}

// remember stores a value, and returns a function that deletes it.
func remember[V any](m *sync.Map, key string, value V) (forget func(context.Context) error) {
	m.Store(key, value)
	return func(context.Context) error {
		m.Delete(key)
		return nil
	}
}

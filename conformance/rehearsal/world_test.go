//go:build e2e

package rehearsal

import (
	"cmp"
	"context"
	"fmt"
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

	functions     map[string]function // by service token
	accessEntries sync.Map            // from role ARN to type of entry
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, account: startAccount(t), functions: map[string]function{}}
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

// remember stores a value, and returns a function that deletes it. Like EKS, it refuses a key that is taken.
func remember(m *sync.Map, key, value string) (forget func(context.Context) error, err error) {
	if _, taken := m.LoadOrStore(key, value); taken {
		return nil, fmt.Errorf("%s is already in use", key)
	}
	return func(context.Context) error {
		m.Delete(key)
		return nil
	}, nil
}

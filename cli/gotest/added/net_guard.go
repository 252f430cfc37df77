// Added to package net: a hook that can refuse connections and look-ups.

package net

import "sync/atomic"

var reckonGuard atomic.Pointer[func(network, address string) error]

// ReckonGuard has guard asked before each connection, and with the network "ip" before each look-up
// of a host. Nil ends that. It is a method so that a program can look for it without a build tag.
func (*Resolver) ReckonGuard(guard func(network, address string) error) { reckonGuard.Store(&guard) }

func reckonRefusal(network, address string) error {
	if guard := reckonGuard.Load(); guard != nil && *guard != nil {
		return (*guard)(network, address)
	}
	return nil
}

// Package certs closes a channel once the webhooks have their certificate.
package certs

import (
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
)

func Manage(mgr ctrl.Manager, ready chan struct{}, certificate string) error {
	watcher, err := certwatcher.New(certificate, "absent.key")
	if err != nil {
		return err
	}
	close(ready)
	return mgr.Add(watcher)
}

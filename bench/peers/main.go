// Peers is the part of tools/bench that is in Go. Each command prints one JSON object.
//
//	peers fake DEPLOYMENT.json SECONDS    writes a second of controller-runtime's fake client
//	peers watch KUBECONFIG WATCHERS RV    events that reach that many watchers of Deployments
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"
)

func run(args []string) (any, error) {
	switch {
	case len(args) == 3 && args[0] == "fake":
		duration, err := time.ParseDuration(args[2] + "s")
		if err != nil {
			return nil, err
		}
		return measureFake(args[1], duration)
	case len(args) == 4 && args[0] == "watch":
		watchers, err := strconv.Atoi(args[2])
		if err != nil {
			return nil, err
		}
		version, err := strconv.ParseUint(args[3], 10, 64)
		if err != nil {
			return nil, err
		}
		return measureWatchers(args[1], watchers, version)
	}
	return nil, errors.New("usage: peers fake DEPLOYMENT.json SECONDS | peers watch KUBECONFIG WATCHERS RV")
}

func main() {
	result, err := run(os.Args[1:])
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

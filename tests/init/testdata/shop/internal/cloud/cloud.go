// Package cloud is an outside client. Making one ends the test.
package cloud

import (
	"net/http"
	"os"
)

type API interface{ Ping() error }

type client struct{ url string }

func New(url string) (API, error) {
	os.Exit(9)
	return &client{url}, nil
}

func (c *client) Ping() error {
	_, err := http.Get(c.url)
	return err
}

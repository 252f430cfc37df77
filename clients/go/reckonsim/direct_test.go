//go:build go1.26

package reckonsim

import (
	"bytes"
	"io"
	"os"
	"testing"
	"time"
)

func TestDirectCarriesMoreThanAPipeHoldsFromASlowWriter(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	sent := bytes.Repeat([]byte("0123456"), 100_000)
	go func() {
		defer writer.Close()
		time.Sleep(30 * time.Millisecond)
		if count, err := direct(writer).Write(sent); count != len(sent) || err != nil {
			t.Errorf("wrote %d bytes: %v", count, err)
		}
	}()
	if got, err := io.ReadAll(direct(reader)); !bytes.Equal(got, sent) || err != nil {
		t.Errorf("read %d bytes of %d: %v", len(got), len(sent), err)
	}
}

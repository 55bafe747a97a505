package main

import (
	"bytes"
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/plumbline/plumbline/nripolicy"
)

// A policyFile holds the last good policy that a file had.
type policyFile struct {
	path    string
	read    func(path string) ([]byte, error)
	log     *slog.Logger
	current atomic.Pointer[nripolicy.Policy]
	// tried is the content that was last parsed, well or not.
	tried []byte
}

func (f *policyFile) load() error {
	data, err := f.read(f.path)
	if err != nil {
		return err
	}
	return f.adopt(data)
}

func (f *policyFile) adopt(data []byte) error {
	f.tried = data
	policy, err := nripolicy.Parse(f.path, data)
	if err != nil {
		return err
	}
	f.current.Store(policy)
	f.log.Info("policy loaded", "file", f.path, "entries", len(policy.Entries()))
	for _, warning := range policy.Warnings() {
		f.log.Warn(warning.String(), "reason", warning.Reason)
	}
	return nil
}

// watch compares contents, since a ConfigMap changes by swapping a link above
// the file, which touches nothing that could be watched for. New content must
// be seen twice: the first half of a file that is being written may be valid.
func (f *policyFile) watch(ctx context.Context, interval time.Duration) {
	previous, readable := f.tried, true
	for f.path != "-" && pause(ctx, interval) {
		data, err := f.read(f.path)
		switch {
		case err != nil && readable:
			f.log.Error("cannot read the policy; keeping the last good one", "error", err)
		case err == nil && !bytes.Equal(data, f.tried) && bytes.Equal(data, previous):
			if err := f.adopt(data); err != nil {
				f.log.Error("the new policy is invalid; keeping the last good one", "error", err)
			}
		}
		previous, readable = data, err == nil
	}
}

// pause sleeps, and reports whether to go on.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

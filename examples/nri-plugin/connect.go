package main

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/containerd/nri/pkg/api"
	"github.com/containerd/nri/pkg/stub"
)

// serve keeps the validator connected until the context ends. A plugin that the
// runtime started has one connection only, and is started again with the runtime.
func serve(ctx context.Context, s settings, v *validator) error {
	v.disconnected() // a process that was killed leaves its ready file behind
	for reported := ""; ; {
		err := session(ctx, s, v, func() { reported = "" })
		v.disconnected()
		switch {
		case ctx.Err() != nil:
			return nil
		case launchedByRuntime():
			return err
		case err.Error() != reported: // once for each outage, not for each attempt
			reported = err.Error()
			v.log.Error("not connected to the runtime, so nothing is validated; trying again", "error", err)
		}
		if !pause(ctx, s.interval) {
			return nil
		}
	}
}

func launchedByRuntime() bool { return os.Getenv(api.PluginSocketEnvVar) != "" }

// session returns why one connection ended.
func session(ctx context.Context, s settings, v *validator, established func()) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	if !launchedByRuntime() {
		socket, err := os.Stat(s.socket)
		if err != nil {
			return err
		}
		go func() { end(awaitNewSocket(ctx, s, socket)) }()
	}
	options := []stub.Option{
		stub.WithSocketPath(s.socket),
		stub.WithLogger(stubLog{v.log}),
		stub.WithOnClose(func() { end(errors.New("the runtime closed the connection")) }),
		// Otherwise the runtime drops a slow validator, and goes on without it.
		stub.WithFailurePolicy(&api.FailurePolicy{FailRequest: true, KeepConnected: true}),
	}
	if os.Getenv(api.PluginNameEnvVar) == "" {
		options = append(options, stub.WithPluginName("allow-mutations"))
	}
	if os.Getenv(api.PluginIdxEnvVar) == "" {
		options = append(options, stub.WithPluginIdx("99"))
	}
	plugin, err := stub.New(v, options...)
	if err != nil {
		return err
	}

	// Start never returns if the runtime dies between accepting and configuring us.
	started := make(chan error, 1)
	go func() { started <- plugin.Start(ctx) }()
	select {
	case err = <-started:
	case <-time.After(2 * stub.DefaultRegistrationTimeout):
		err = errors.New("the runtime did not finish the handshake")
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		return err
	}
	defer plugin.Stop()
	established()
	<-ctx.Done()
	return context.Cause(ctx)
}

// awaitNewSocket notices a runtime that listens anew. Stopping NRI leaves its
// connections open, so an old one can look healthy and never be asked again.
func awaitNewSocket(ctx context.Context, s settings, old os.FileInfo) error {
	for pause(ctx, s.interval) {
		if now, err := os.Stat(s.socket); err == nil && !os.SameFile(old, now) {
			return errors.New("the runtime has made a new socket")
		}
	}
	return ctx.Err()
}

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/containerd/nri/pkg/api"
	"github.com/containerd/nri/pkg/stub"
)

// serve keeps the validator connected until the context ends. A plugin that the
// runtime started has one connection only, and is started again with the runtime.
func serve(ctx context.Context, s settings, v *validator) error {
	launched := os.Getenv(api.PluginSocketEnvVar) != ""
	v.disconnected() // a process that was killed leaves its ready file behind
	for reported := ""; ; {
		err := session(ctx, s, v)
		v.disconnected()
		switch {
		case ctx.Err() != nil:
			return nil
		case launched:
			return err
		case err.Error() != reported:
			reported = err.Error()
			v.log.Error("not connected to the runtime, so nothing is validated; trying again", "error", err)
		}
		if !pause(ctx, s.interval) {
			return nil
		}
	}
}

// session returns why one connection ended.
func session(ctx context.Context, s settings, v *validator) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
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
	<-ctx.Done()
	return context.Cause(ctx)
}

// stubLog passes the NRI library's messages on to slog.
type stubLog struct{ log *slog.Logger }

func (l stubLog) Debugf(_ context.Context, format string, args ...any) {
	l.log.Debug(fmt.Sprintf(format, args...))
}

// Infof is demoted because the library uses it for every attempt to connect.
func (l stubLog) Infof(ctx context.Context, format string, args ...any) {
	l.Debugf(ctx, format, args...)
}

func (l stubLog) Warnf(_ context.Context, format string, args ...any) {
	l.log.Warn(fmt.Sprintf(format, args...))
}

func (l stubLog) Errorf(_ context.Context, format string, args ...any) {
	l.log.Error(fmt.Sprintf(format, args...))
}

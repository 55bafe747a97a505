package main

import (
	"context"
	"fmt"
	"log/slog"
)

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

// Command nri-plugin is a validating NRI plugin, allow-mutations, that enforces
// a namespace policy on the changes that other plugins make to containers.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/containerd/nri/pkg/api"

	"github.com/plumbline/plumbline/examples/cli"
)

const usage = `Usage: nri-plugin [-policy FILE] [-socket PATH]
       nri-plugin -policy FILE -check REQUEST

Connects to the container runtime and rejects containers to which NRI plugins
made changes that the policy does not allow. The policy is reloaded when its file
changes. With -check it decides one request, prints the verdict as JSON, and
exits with 1 for a rejection.

Example:
  nri-plugin -policy policy.yaml -check request.json`

const (
	defaultPolicy = "/etc/crio/nri_plugins/AllowMutations/config.yaml"
	// policyVariable moves the policy in tests, where flags cannot be passed.
	policyVariable = "OPENSHIFT_UNSUPPORTED_ALLOW_MUTATIONS_CONFIG"
)

type settings struct {
	policy, socket, check, readyFile string
	probe                            bool
	interval                         time.Duration
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], cli.Standard())
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, streams cli.Streams) int {
	var s settings
	flags := flag.NewFlagSet("nri-plugin", flag.ContinueOnError)
	flags.StringVar(&s.policy, "policy", cmp.Or(os.Getenv(policyVariable), defaultPolicy), "the policy `file`")
	flags.StringVar(&s.socket, "socket", api.DefaultSocketPath, "the `path` of the runtime's NRI socket")
	flags.StringVar(&s.check, "check", "", "decide the request in this `file`, in protobuf JSON, and exit")
	flags.Bool("json", true, "print the verdict of -check as JSON, as it always is")
	flags.DurationVar(&s.interval, "interval", 250*time.Millisecond, "how often to look at the policy file, and to try to reconnect")
	flags.StringVar(&s.readyFile, "ready-file", "", "keep this `file` in existence while connected")
	flags.BoolVar(&s.probe, "probe", false, "exit with 0 if the ready file exists, and 1 if not")
	extra, status, ok := streams.Parse(flags, usage, args)
	switch {
	case !ok:
		return status
	case len(extra) > 0:
		return streams.Fail(cli.ExitBadInput, fmt.Errorf("unexpected argument %q; see nri-plugin -h", extra[0]))
	case s.interval <= 0:
		return streams.Fail(cli.ExitBadInput, errors.New("-interval must be positive"))
	case s.probe:
		if _, err := os.Stat(s.readyFile); err != nil {
			return streams.Fail(cli.ExitRefused, errors.New("the validator is not connected"))
		}
		return cli.ExitDone
	case s.check != "":
		return check(s.policy, s.check, streams)
	}

	log := slog.New(slog.NewTextHandler(streams.Err, nil))
	file := &policyFile{path: s.policy, read: streams.ReadFile, log: log}
	if err := file.load(); err != nil {
		return streams.Fail(cli.ExitBadInput, err)
	}
	ctx, cancel := context.WithCancel(ctx)
	watched := make(chan struct{})
	go func() { file.watch(ctx, s.interval); close(watched) }()
	err := serve(ctx, s, &validator{policy: file.current.Load, log: log, readyFile: s.readyFile, pods: map[string]pod{}})
	cancel()
	<-watched
	if err != nil {
		return streams.Fail(cli.ExitBadInput, err)
	}
	return cli.ExitDone
}

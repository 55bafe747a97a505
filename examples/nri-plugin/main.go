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
	if !ok {
		return status
	}
	switch err := s.validate(flags, extra); {
	case err != nil:
		return streams.Fail(cli.ExitBadInput, err)
	case s.probe:
		if _, err := os.Stat(s.readyFile); err != nil {
			return streams.Fail(cli.ExitRefused, errors.New("the validator is not connected"))
		}
		return cli.ExitDone
	case s.check != "":
		return check(s.policy, s.check, streams)
	}
	return enforce(ctx, s, streams)
}

func (s settings) validate(flags *flag.FlagSet, extra []string) error {
	var faults []error
	if len(extra) > 0 {
		faults = append(faults, fmt.Errorf("unexpected argument %q; see nri-plugin -h", extra[0]))
	}
	// An unset variable in a script must not turn -check into a live validator.
	flags.Visit(func(given *flag.Flag) {
		if given.Value.String() == "" {
			faults = append(faults, fmt.Errorf("-%s is empty; give it a path", given.Name))
		}
	})
	if s.interval <= 0 {
		faults = append(faults, errors.New("-interval must be positive"))
	}
	if s.probe && s.readyFile == "" {
		faults = append(faults, errors.New("-probe needs -ready-file"))
	}
	if s.policy == "-" && s.check == "-" {
		faults = append(faults, errors.New("only one of -policy and -check can be standard input"))
	}
	return errors.Join(faults...)
}

// enforce validates containers until the context ends.
func enforce(ctx context.Context, s settings, streams cli.Streams) int {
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

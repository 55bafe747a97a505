// Command tour shows each of the library's decisions once, on invented samples.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/plumbline/plumbline/examples/cli"
)

const usage = `Usage: tour

Shows each decision once, on samples that are built in.

Example:
  tour | less`

//go:embed samples
var samples embed.FS

func main() { os.Exit(run(os.Args[1:], cli.Standard())) }

func run(args []string, streams cli.Streams) int {
	extra, status, ok := streams.Parse(flag.NewFlagSet("tour", flag.ContinueOnError), usage, args)
	if !ok {
		return status
	}
	if len(extra) > 0 {
		return streams.Fail(cli.ExitBadInput, errors.New("tour takes no arguments"))
	}
	fmt.Fprintln(streams.Out, "A tour of Plumbline. Every sample and figure in it is invented.")
	for _, stop := range []func(context.Context, io.Writer) error{placeModels, traceFields, expireClaims, judgePlugins, resolveRecipe} {
		if err := stop(context.Background(), streams.Out); err != nil {
			return streams.Fail(cli.ExitBadInput, err)
		}
	}
	return cli.ExitDone
}

func heading(out io.Writer, name, question string) { fmt.Fprintf(out, "\n%s: %s\n", name, question) }

// load hands a sample to one of the library's parsers.
func load[T any](name string, parse func(name string, data []byte) (T, error)) (T, error) {
	data, err := samples.ReadFile("samples/" + name)
	if err != nil {
		var nothing T
		return nothing, err
	}
	return parse(name, data)
}

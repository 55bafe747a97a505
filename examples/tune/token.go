package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
)

// A tokenFile is read for each call, so that a rotated token takes effect.
type tokenFile struct{ flag, path string }

// read returns "" if no file was named. Its errors leave the path out, in case
// the token itself was given in its place.
func (f tokenFile) read() (string, error) {
	const longest = 16 << 10
	if f.path == "" {
		return "", nil
	}
	var data []byte
	file, err := os.Open(f.path)
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, longest+1))
	}
	if failure := (*fs.PathError)(nil); errors.As(err, &failure) {
		return "", errors.New("cannot read " + f.flag + ": " + failure.Err.Error())
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
	if err != nil || token == "" || len(data) > longest || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' || r == ',' }) {
		return "", errors.New(f.flag + " must hold one token and nothing else, in ASCII, saved as UTF-8")
	}
	return token, nil
}

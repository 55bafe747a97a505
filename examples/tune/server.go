package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"
)

// A server is called directly, without proxies or redirects, so that a token goes
// nowhere else. Its errors are in our words, since a server's could echo a token.
type server struct {
	name   string
	base   *url.URL
	client *http.Client
}

func newServer(name, flag, address string, timeout time.Duration) (server, error) {
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" || base.User != nil || strings.ContainsAny(address, "?#") {
		return server{}, errors.New(flag + " must be an http or https URL without credentials, query or fragment")
	}
	return server{name, base, &http.Client{
		Timeout:       timeout,
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// A statusError is an answer other than success.
type statusError struct {
	server string
	status int
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s answered with status %d %s", e.server, e.status, http.StatusText(e.status))
}

// get decodes the JSON that a path answers with.
func get[T any](ctx context.Context, s server, path string, query url.Values, token string) (T, error) {
	var answer T
	body, err := s.call(ctx, http.MethodGet, path, query, token, nil)
	if err == nil && json.Unmarshal(body, &answer) != nil {
		err = s.unreadable()
	}
	return answer, err
}

func (s server) call(ctx context.Context, method, path string, query url.Values, token string, body []byte) ([]byte, error) {
	const largestAnswer = 16 << 20
	address := s.base.JoinPath(path)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, s.explain(err)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, s.explain(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, &statusError{s.name, response.StatusCode}
	}
	answer, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer))
	if err != nil {
		return nil, s.explain(err)
	}
	return answer, nil
}

func (s server) unreadable() error { return errors.New(s.name + " gave an answer that cannot be read") }

func (s server) explain(err error) error {
	cause := "the connection broke, or did not carry HTTP"
	var network net.Error
	switch {
	case errors.Is(err, context.Canceled):
		cause = "we are stopping"
	case errors.As(err, &network) && network.Timeout():
		cause = "it timed out"
	case errors.Is(err, syscall.ECONNREFUSED):
		cause = "the connection was refused"
	case errors.As(err, new(*net.DNSError)):
		cause = "its name was not found"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		cause = "its certificate is not trusted"
	}
	return errors.New("the call to " + s.name + " failed: " + cause)
}

# From the root of the repository:
#   docker build -f examples/tune/Dockerfile -t plumbline-tune:0.1.0 .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /tune ./examples/tune

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /tune /tune
USER 65532:65532
ENTRYPOINT ["/tune"]

# From the root of the repository:
#   docker build -f examples/nri-plugin/Dockerfile -t allow-mutations .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /allow-mutations ./examples/nri-plugin

# It runs as root, which alone may open the NRI socket.
FROM scratch
COPY --from=build /allow-mutations /allow-mutations
ENTRYPOINT ["/allow-mutations"]

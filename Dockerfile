# One image for `serve` and `worker`. See docs/deployment.md.
ARG GO_IMAGE=golang:1.26
ARG PYTHON_IMAGE=python:3.13-slim

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X proofmark/internal/ui/cli.version=${VERSION}" -o /proofmark ./cmd/proofmark

FROM ${PYTHON_IMAGE}
COPY --from=build /proofmark /usr/local/bin/proofmark
# Z3, ruff and pytest go to the cache folder. /data holds the signing key and, without PostgreSQL, the ledger.
ENV XDG_CACHE_HOME=/opt/cache XDG_CONFIG_HOME=/data/config
RUN useradd --uid 10001 --no-create-home proofmark && install -d -o proofmark /opt/cache /data
USER proofmark
WORKDIR /data
RUN proofmark setup
VOLUME /data
EXPOSE 8417
ENTRYPOINT ["proofmark"]
CMD ["serve", "--addr", "0.0.0.0:8417"]

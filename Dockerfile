FROM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG VERSION
# The binary is static because it also runs as the worker, inside whatever image a project uses.
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags="-s -w -X main.release=$VERSION" -o /out/surehand . \
 && .ci/licences >/out/LICENSES.txt \
 && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ca-certificates.crt \
 && install -d -m 1777 /out/tmp

FROM scratch
COPY --from=build /out/ /
# There is no USER: only root can use the Docker socket and the files that the Actions runner mounts.
# Repository code never runs here, but in a sibling container.
ENTRYPOINT ["/surehand"]

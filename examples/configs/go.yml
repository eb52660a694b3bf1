# A Go project whose golden files the agent must not rewrite. Copy to .github/surehand.yml.
image: golang:1.26
setup: [go mod download]
accept: go vet ./... && go test ./...

# A change to any of these paths refuses the whole change set.
protect: ["**/testdata/golden/**"]

budget: {minutes: 30}

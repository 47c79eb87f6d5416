#!/usr/bin/env bash
# repo/ holds the vulnerable revision that meta.json names. Its go.mod and go.sum pin the dependencies.
set -euo pipefail
cd repo
[ -d vendor ] || export GOFLAGS="${GOFLAGS:-} -mod=mod"
# Downloads and compiles all that the tests need, and runs none. A package that fails here has no tests that count.
go test -vet=off -run '^$' ./... || go build ./...

#!/bin/sh
# Stands first on PATH as go, so that whatever builds the project compiles the audited files with counters.
. /vulntrial/go/environment.sh
use_cache /tmp/.go-cache
export GOPROXY=off GOSUMDB=off
if [ -n "${VULNTRIAL_AUDITED:-}" ]; then
  (
    IFS='
'
    set -f
    cd /src && VULNTRIAL_REPORTS=/tmp/.reports /deps/go-tools/trace overlay /tmp/.go-trace $VULNTRIAL_AUDITED
  ) || exit
  GOFLAGS="$GOFLAGS -overlay=/tmp/.go-trace/overlay.json"
fi
# A plan's own command gets the allowances of go-modules.ts, so that it builds with an old go.sum or none.
manifest=$(go env GOMOD)
if [ -f "$manifest" ] && [ -z "$(go env GOWORK)" ] && [ ! -d "${manifest%/*}/vendor" ]; then
  grep -q '^go[[:space:]]' "$manifest" || go mod edit -go=1.16
  GOFLAGS="$GOFLAGS -mod=mod"
fi
exec go "$@"

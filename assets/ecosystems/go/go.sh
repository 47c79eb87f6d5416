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
exec go "$@"

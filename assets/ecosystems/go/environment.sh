# Sourced before every go command of the audit, so that all of them share one build cache.
# The wrappers and flags for C would put a sanitizer into cgo's part of a program.
PATH=$(echo ":$PATH:" | sed 's|:/vulntrial/bin:|:|g; s|^:||; s|:$||')
unset CC CXX CFLAGS CXXFLAGS LDFLAGS
export GOTOOLCHAIN=local GOPATH=/tmp/.go GOMODCACHE=/deps/go-modules/modules
export GOFLAGS="${GOFLAGS:-} -buildvcs=false"

# use_cache DIR: builds in DIR, which starts as links to what was compiled at installation.
# Those files are read-only here, so no project can change what another one links.
use_cache() {
  export GOCACHE=$1
  [ ! -d "$1" ] || return 0
  mkdir -p "$1"
  for shared in /deps/go-*/cache; do
    [ -d "$shared" ] && [ "$shared" != "$1" ] || continue
    cp -Rsn "$shared/." "$1" 2>/dev/null
  done
  # Go would drop the links as unused, since it cannot touch their files.
  rm -f "$1/trim.txt"
  date +%s >"$1/trim.txt"
}

# Leaves in the cache only what was compiled since use_cache.
keep_new_files() {
  find "$GOCACHE" -type l -delete
}

# Copies the sources of all that $MANIFESTS depend on, and makes a Cargo home that builds from those alone.
set -eu
set --
IFS='
'
for manifest in $MANIFESTS; do
  if [ $# = 0 ]; then set -- --manifest-path "$manifest"; else set -- "$@" --sync "$manifest"; fi
done
mkdir -p "$INSTALLED/home"
CARGO_HOME=/tmp/cargo-home CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback \
  cargo vendor --respect-source-config --no-delete --versioned-dirs "$@" "$INSTALLED/vendor" >"$INSTALLED/home/config.toml"
# Import libraries for Windows are most of the bytes, and no build here reads them.
rm -rf "$INSTALLED"/vendor/windows_*/lib "$INSTALLED"/vendor/winapi-*-gnu-*/lib

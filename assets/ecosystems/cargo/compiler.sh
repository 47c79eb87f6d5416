#!/bin/sh
# Stands on PATH as cargo, and as the RUSTC_WRAPPER that it gives the real one.
own=${0%/*}
if [ "${0##*/}" = cargo ]; then
  # clang's instrumentation is of another LLVM than rustc's, so C code and the linker go without.
  unset CC CXX CFLAGS CXXFLAGS LDFLAGS
  PATH=$(echo "$PATH" | tr : '\n' | grep -vxF "$own" | paste -sd:)
  RUSTC_WRAPPER=$own/vulntrial-rustc exec cargo "$@"
fi

# Only the project's own crates are instrumented. Build scripts and macros are compiled without --target.
case ${CARGO_MANIFEST_DIR:-} in /src | /src/* | /tmp/*) ;; *) exec "$@" ;; esac
case " $* " in *" --cap-lints "*) ;; *) set -- "$@" --cap-lints allow ;; esac
case " $* " in *" --target "*) ;; *) exec "$@" ;; esac
# Sanitizers and branch coverage are unstable options, which this variable gives a stable compiler.
# shellcheck disable=SC2086
RUSTC_BOOTSTRAP=1 exec "$@" $VULNTRIAL_RUST_FLAGS

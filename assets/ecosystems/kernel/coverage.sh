#!/bin/sh
# Usage: coverage.sh SOURCE...
# Prints the kernel's digest, and the sources' coverage as LCOV. A run with no guest has that of user space.
set -eu
tools=${0%/*}
PATH=${PATH#*:}
ls "$VULNTRIAL_REPORTS"/guest.* >/dev/null 2>&1 || exec sh "$tools/../native/coverage.sh" "$@"
export KERNEL_OUT=/tmp/kernel
# Only a kernel whose sanitizer watches the audited files counts as an instrumented program.
[ -f $KERNEL_OUT/unwatched ] || sha256sum $KERNEL_OUT/vmlinux
ls "$VULNTRIAL_REPORTS"/guest.*/counters >/dev/null 2>&1 || exit 0
KERNEL_CC=$(cat $KERNEL_OUT/compiler)
export KERNEL_CC
exec sh "$tools/read-${KERNEL_CC%%-*}.sh" "$@"

#!/bin/sh
# Usage: count-clang.sh OBJECT ARGUMENT...
# Compiles with clang's counters. They need no runtime: the harness reads them from the guest's memory.
set -eu
list=$1.counted
shift
sed 's/[^[:alnum:]/_-]/\\&/g; s/^/src:/' "$KERNEL_OUT/audited" >"$list"
# Without the limit, each unused function of the headers would get a section of its own.
exec "$KERNEL_CC" "$@" -fprofile-instr-generate -fcoverage-mapping -mllvm -limited-coverage-experimental \
  "-fprofile-list=$list"

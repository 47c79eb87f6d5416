#!/bin/sh
# Usage: count-gcc.sh OBJECT ARGUMENT...
# Compiles with gcov's counters, and moves them to a section that the harness reads from the guest's memory.
set -eu
object=$1
shift
base=${object%.o}
for argument; do
  shift
  case $argument in -c) argument=-S ;; "$object") argument=$base.counted.s ;; esac
  set -- "$@" "$argument"
done
# What gcc optimises before it adds the counters would merge lines, and give a function's counts to its callers.
"$KERNEL_CC" "$@" -fprofile-arcs -ftest-coverage -fno-early-inlining -fdisable-tree-early_optimizations

label=vulntrial_counters_$(echo "$object" | cksum | cut -d' ' -f1)
{
  printf '.pushsection vulntrial_counters,"aw"\n.balign 32\n.globl %s\n%s:\n.popsection\n' "$label" "$label"
  # A counter is a common symbol, or with KASAN a label above its padded space.
  sed -E '/^\s*\.local\s+__gcov0\./d
    /^__gcov0\..*:$/ { N; s/.*/.pushsection vulntrial_counters; .balign 32\n&\n.popsection/ }
    s/^\s*\.comm\s+(__gcov0\.[^,]+),([0-9]+),([0-9]+).*/.pushsection vulntrial_counters; .balign \3; \1: .zero \2; .popsection/' "$base.counted.s"
} | "$KERNEL_CC" -c -x assembler - -o "$base.counted.o"
cp "$base.counted.o" "$object"

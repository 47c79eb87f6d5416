#!/bin/sh
# Stands on PATH as `kernel`, and is run at the root of a Linux tree. It writes nothing there.
set -eu
usage='Usage: kernel configure [CONFIG_NAME=VALUE | FRAGMENT | CC=COMPILER]...
       kernel build [DRIVER | FILE]...
       kernel run PROGRAM [ARGUMENT]...
       kernel kunit SUITE'
case ${1-} in configure | build | run | kunit) ;; *) echo "$usage" >&2 && exit 2 ;; esac

# The compilers beside this script instrument programs for user space.
own=${0%/*}
PATH=$(echo "$PATH" | tr : '\n' | grep -vxF "$own" | paste -sd:)
unset CC CXX CFLAGS CXXFLAGS LDFLAGS LANG LC_CTYPE LC_MESSAGES
export KERNEL_TOOLS="${own%/*}/kernel" KERNEL_OUT="${VULNTRIAL_OUT:-/tmp/kernel}" KERNEL_TREE="$PWD" LC_ALL=C

step=$1
shift
case $step in
  run | kunit) exec sh "$KERNEL_TOOLS/boot.sh" "$step" "$@" ;;
  *) exec sh "$KERNEL_TOOLS/$step.sh" "$@" ;;
esac

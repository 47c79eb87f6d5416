#!/bin/sh
# Stands first on PATH as cc, gcc, clang and their C++ names, so that a build which names its own
# compiler or flags is instrumented too. The flags come last and so win; old code needs the lenient ones.
case ${0##*/} in *++) compiler=clang++ ;; *) compiler=clang ;; esac
own=${0%/*}
IFS=:
for folder in $PATH; do
  [ "$folder" != "$own" ] && [ -x "$folder/$compiler" ] && break
done
unset IFS
# A stripped program has no frames to show, and the sanitizers cannot be linked statically.
for argument; do
  shift
  case $argument in -s | -static) ;; *) set -- "$@" "$argument" ;; esac
done
# shellcheck disable=SC2086
exec "$folder/$compiler" "$@" $VULNTRIAL_FLAGS -fcommon -w -Qunused-arguments -Wno-unknown-warning-option -Wno-error \
  -Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion

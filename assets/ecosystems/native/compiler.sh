#!/bin/sh
# Stands first on PATH as cc, gcc, clang and their C++ names, so that a build which names its own
# compiler or flags is instrumented too. The flags come last and so win; old code needs the lenient ones.
# shellcheck disable=SC2086
set -f
case ${0##*/} in *++) compiler=clang++ language=c++ ;; *) compiler=clang language=c ;; esac
own=${0%/*}
IFS=:
for folder in $PATH; do
  [ "$folder" != "$own" ] && [ -x "$folder/$compiler" ] && break
done
unset IFS
compiler=$folder/$compiler
flags='-fcommon -w -Qunused-arguments -Wno-error -Wno-everything'

# A recipe's set-up can leave lines `c FLAG`, `c++ FLAG` and `drop FLAG` at the root of the tree,
# and beside them stand-ins for headers that the system no longer has.
root=$PWD dropped=
while [ -n "$root" ] && [ ! -f "$root/.vulntrial-flags" ]; do root=${root%/*}; done
if [ -n "$root" ]; then
  [ ! -d "$root/.vulntrial-include" ] || set -- "$@" "-idirafter$root/.vulntrial-include"
  while read -r kind flag; do
    case $kind in "$language") flags="$flags $flag" ;; drop) dropped="$dropped $flag " ;; esac
  done <"$root/.vulntrial-flags"
fi

case $PWD in */CMakeFiles/CMakeTmp* | */CMakeFiles/CMakeScratch/* | */meson-private*) probe=yes ;; *) probe= ;; esac
step=link sources='' uses_library=
for argument; do
  shift
  case $dropped in *" $argument "*) continue ;; esac
  case $argument in
    # A stripped program has no frames to show, and the sanitizers cannot be linked statically.
    -s | -static) continue ;;
    # An instrumented library leaves the sanitizers' symbols to the program.
    -Wl,--no-undefined | -Wl,-z,defs | -Wl,--no-allow-shlib-undefined) continue ;;
    # These make the objects bitcode, which only some linkers read, or turn a warning into an error.
    -flto | -flto=* | -pedantic-errors) continue ;;
    conftest*) probe=yes ;;
    -c) step=compile ;;
    -E | -S | -M* | -Wp,* | -x* | -X* | -include | -fsyntax-only | -o?* | @*) [ $step = compile ] || step=other ;;
    -L* | *.a) uses_library=yes ;;
    -*) ;;
    *.c | *.cc | *.cpp | *.cxx) sources=${sources:+$sources:}$argument ;;
  esac
  set -- "$@" "$argument"
done

# Configuration links hundreds of throwaway programs, each several times faster without the sanitizers.
if [ -n "$probe" ] && [ -z "$uses_library" ]; then
  for argument; do
    shift
    case $argument in -fsanitize*) case " $VULNTRIAL_FLAGS " in *" $argument "*) continue ;; esac ;; esac
    set -- "$@" "$argument"
  done
  exec "$compiler" "$@" $flags
fi

flags="$VULNTRIAL_FLAGS $flags"
if [ -z "$VULNTRIAL_CCACHE" ] || [ -z "$sources" ] || [ $step = other ] || ! command -v ccache >/dev/null; then
  exec "$compiler" "$@" $flags
fi

# ccache would take two sources for equal if they preprocess alike, but coverage counts their own lines.
[ $step = link ] || CCACHE_EXTRAFILES=$sources exec ccache "$compiler" "$@" $flags

# Usage: compile_alone SOURCE OBJECT ARGUMENT...
compile_alone() (
  source=$1 object=$2 previous=
  shift 2
  for word; do
    shift
    case $previous:$word in
      -o:* | *:-o) ;;
      *:-*) set -- "$@" "$word" ;;
      *.c | *.cc | *.cpp | *.cxx | *.[sS] | *.o | *.a | *.so | *.so.*) ;;
      *) set -- "$@" "$word" ;;
    esac
    previous=$word
  done
  CCACHE_EXTRAFILES=$source ccache "$compiler" "$@" -c "$source" -o "$object" $flags
)

# ccache keeps nothing of a command that both compiles and links, so such a command is taken apart.
objects=$(mktemp -d) || exit
trap 'rm -rf "$objects"' EXIT
for pass in compile replace; do
  count=0
  for argument; do
    case $argument in
      -*) ;;
      *.c | *.cc | *.cpp | *.cxx)
        count=$((count + 1))
        [ $pass = replace ] || compile_alone "$argument" "$objects/$count.o" "$@" || exit
        argument=$objects/$count.o
        ;;
    esac
    [ $pass = compile ] || { shift && set -- "$@" "$argument"; }
  done
done
"$compiler" "$@" $flags

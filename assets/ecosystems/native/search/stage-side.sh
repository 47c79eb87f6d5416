#!/bin/sh
# Usage: stage-side.sh SIDE_FOLDER BUILD_COMMAND
# Links the programs of a built tree again with the probe, and copies them and their libraries to SIDE_FOLDER.
set -u
side=$1
tools=${side%/*}
probe=$tools/probe.o
instrumented() { find . -type f ! -path '*/CMakeFiles/*' "$@" -exec grep -lZF __llvm_covmap {} +; }
programs() { instrumented -perm -u+x ! -name '*.so' ! -name '*.so.*'; }

programs | xargs -0r rm -f
# A run path of the new kind gives way to LD_LIBRARY_PATH, so each side loads its own libraries.
export VULNTRIAL_FLAGS="$VULNTRIAL_FLAGS -Wl,$probe,--wrap=main,--enable-new-dtags"
LIB_FUZZING_ENGINE=$tools/target-main.o MAKEFLAGS=k sh -c "$2"
mkdir -p "$side/programs" "$side/libraries"
programs | xargs -0r grep -lZF VULNTRIAL_SPANS | xargs -0r cp --parents -t "$side/programs"
find . ! -path '*/CMakeFiles/*' ! -type d \( -name '*.so' -o -name '*.so.*' \) -exec cp -Pf -t "$side/libraries" {} +

#!/bin/sh
# Usage: native-coverage.sh SOURCE...
# Prints the digest of each instrumented program and library, the machine's libraries that they load,
# and then the sources' coverage as LCOV.
set -eu
list=$VULNTRIAL_REPORTS/binaries
find /src /tmp -type f \( -perm -u+x -o -name '*.so*' \) ! -path '*/CMakeFiles/*' \
  -exec grep -lF __llvm_covmap {} + | sort >"$list"
[ -s "$list" ] || exit 0
xargs -d '\n' sha256sum <"$list"
xargs -d '\n' ldd <"$list" 2>/dev/null | awk '$2 == "=>" && $3 ~ /^\// && $3 !~ /^\/(src|tmp)\// { print "LIBRARY:" $1 }'
[ -n "$(find "$VULNTRIAL_REPORTS" -name '*.profraw')" ] || exit 0
llvm-profdata merge -sparse -failure-mode=all -o "$VULNTRIAL_REPORTS/merged" "$VULNTRIAL_REPORTS"/*.profraw
sed '1!s/^/-object=/; s/["\\]/\\&/g; s/.*/"&"/' "$list" >"$list.arguments"
llvm-cov export -format=lcov -instr-profile="$VULNTRIAL_REPORTS/merged" "@$list.arguments" "$@"

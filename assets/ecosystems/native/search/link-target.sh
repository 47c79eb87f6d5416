#!/bin/sh
# Usage: link-target.sh PROGRAM TARGET SPARE_SOURCE...
# Links a fuzz target with all that the project's build made. The spare sources fill in what that lacks.
# shellcheck disable=SC2046,SC2086
program=$1 target=$2
shift 2
work=$(mktemp -d)
made() { find . -type f ! -path '*/CMakeFiles/[0-9]*' ! -path './.witness/*' "$@" | sort; }

# A folder of private headers must not hide the system's, which may have the same names.
includes="$(find . -type d -name include | sed 's/^/-I/')
$(made \( -name '*.h' -o -name '*.hpp' \) | sed 's|/[^/]*$||' | uniq | sed 's/^/-idirafter/')"
compile() {
  case $1 in *.c) compiler="$CC $CFLAGS" ;; *) compiler="$CXX $CXXFLAGS" ;; esac
  $compiler $includes "$@"
}
if [ "$program" = - ]; then
  compile "$target" -E
  exit
fi

shared=$(made \( -name '*.so' -o -name '*.so.*' \))
system=$({ made -perm -u+x -exec grep -qF __asan_init {} \; -print; echo "$shared"; } | head -n 20 | xargs -r ldd 2>/dev/null |
  awk -v tree="$PWD/" '$2 == "=>" && $3 ~ /^\// && index($3, tree) != 1 && $1 !~ /^lib(c|m|gcc_s)\./ { print $3 }' | sort -u)
paths=$(for library in $shared; do echo "-Wl,-rpath,$PWD/${library%/*}"; done)
# A thin archive takes a relative path to start at its own folder.
ar qcsT "$work/objects.a" $(made -name '*.o' | sed "s|^\.|$PWD|")
link() {
  $CXX $LDFLAGS "$work/target.o" $LIB_FUZZING_ENGINE -Wl,--as-needed,--start-group $(made -name '*.a') $shared \
    "$work"/*.a -Wl,--end-group $system $paths -lm -lpthread -o "$program"
}

compile "$target" -c -o "$work/target.o" || exit
link 2>/dev/null && exit
for source; do compile "$source" -c -o "$(mktemp "$work/XXXXXX.spare")"; done
ar qcs "$work/spare.a" "$work"/*.spare
link

#!/bin/sh
# Usage: replay.sh [ATTEMPT]
# Rebuilds each side and hybrid from this package alone, runs it, and compares with what was recorded.
# It needs no vulntrial, and writes nothing here.
if [ -z "${IN_SANDBOX:-}" ]; then
  echo 'This runs vulnerable code. Use the Dockerfile or `vulntrial audit replay`, or set IN_SANDBOX=1 inside a sandbox.' >&2
  exit 2
fi
package=$(cd "$(dirname "$0")" && pwd)
if [ -f "$package/source/parent.json" ] && [ ! -f "$package/source/parent.tar.gz" ]; then
  echo 'This package shares its source with others. `vulntrial audit export` makes a whole copy.' >&2
  exit 2
fi
work=$(mktemp -d)
wanted=${1:-}
differences=0
mkdir "$work/bin"
for name in cc gcc clang c++ g++ clang++; do install "$package/replay/compiler.sh" "$work/bin/$name"; done
# A folder here holds a command of the plan, such as `kernel`, which builds in $VULNTRIAL_OUT.
for folder in "$package"/replay/*/; do
  name=$(basename "$folder")
  [ ! -d "$folder" ] || { cp -R "$folder" "$work/$name" && install "$folder$name.sh" "$work/bin/$name"; }
done
export PATH="$work/bin:$PATH" VULNTRIAL_OUT="$work/out"

{{judge}}
# lay_out: a fresh copy of the parent commit. put PATH FROM: one file of a variant.
lay_out() { cd "$work" && rm -rf tree out && mkdir tree && cd tree && tar -xzf "$package/source/parent.tar.gz"; }
put() { rm -rf -- "$1" && mkdir -p -- "$(dirname -- "$1")" && cp -- "$package/$2" "$1" && touch -d 2001-01-01T00:00:00Z -- "$1"; }

# compare NAME RECORDED_EXIT_CODE RECORDED_VIOLATION
compare() {
  LOGS=$work/logs/$1 seen=no status=unbuilt
  if build_tree && violation_shows; then seen=yes; fi
  verdict=same
  { [ "$seen" = "$3" ] && { [ "$2" = any ] || [ "$2" = "$status" ]; }; } || verdict=DIFFERS differences=1
  echo "$verdict  attempt $1: exit code $status (recorded $2), violation $seen (recorded $3); logs in $LOGS"
}

{{attempts}}
exit $differences

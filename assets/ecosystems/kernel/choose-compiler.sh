#!/bin/sh
# Prints the name of an installed compiler that suits the age of the tree in the working folder.
set -eu
field() { sed -n "s/^$1 *= *//p" Makefile | head -n 1; }
release=$(field VERSION).$(field PATCHLEVEL)
age=$(($(field VERSION) * 100 + $(field PATCHLEVEL)))

if [ $age -lt 400 ]; then
  echo "error: Linux $release has no KASAN, which came with 4.0. Use the extracted_function route." >&2
  exit 1
elif [ $age -ge 510 ]; then
  # Counters can be read from memory since clang 14. A newer tree names its own least version.
  family=clang oldest=14 newest=40
  asked=$(SRCARCH=x86 sh scripts/min-tool-version.sh llvm 2>/dev/null | cut -d. -f1)
  [ "${asked:-0}" -le $oldest ] || oldest=$asked
  wanted="clang $oldest or later"
else
  # KASAN needs gcc 5. The newest is the first that came out after the release.
  family=gcc oldest=5
  if [ $age -lt 406 ]; then newest=5
  elif [ $age -lt 411 ]; then newest=6
  elif [ $age -lt 417 ]; then newest=7
  elif [ $age -lt 501 ]; then newest=8
  elif [ $age -lt 507 ]; then newest=9
  else newest=10
  fi
  wanted="gcc 5"
  [ $newest = 5 ] || wanted="gcc 5 to $newest"
fi

for name in $family $(seq -f "$family-%g" $newest -1 $oldest); do
  version=$(command -v "$name" >/dev/null && "$name" -dumpversion | cut -d. -f1) || continue
  [ "$version" -ge $oldest ] && [ "$version" -le $newest ] && echo "$name" && exit
done
echo "error: Linux $release needs $wanted, and the sandbox has none. Install one, or name an image that has it with --image." >&2
exit 1

#!/bin/sh
# Prints the folder of an llvm-cov that is as new as rustc's LLVM, if there is one.
version=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
for folder in "$(rustc --print sysroot)"/lib/rustlib/*/bin "/usr/lib/llvm-$version/bin"; do
  [ -x "$folder/llvm-cov" ] && exec echo "$folder"
done
exit 1

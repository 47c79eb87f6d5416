#!/bin/sh
# Usage: versions.sh PROGRAM...
# Prints the version of each compiler or interpreter, and "lacks NAME" for what is not there.
PATH=${PATH#*:}
for name; do
  if ! command -v "$name" >/dev/null; then
    echo "lacks $name"
    continue
  fi
  case $name in llvm-*) ;; *) echo "$name: $("$name" --version | head -n 1)" ;; esac
  if [ "$name" = clang ] && ! ls "$(clang -print-resource-dir)"/lib/*/libclang_rt.asan* >/dev/null; then
    echo "lacks clang's sanitizer libraries"
  fi
done

#!/bin/sh
# Usage: build-tools.sh FOLDER
# Compiles the search's own programs, which no sanitizer watches, into FOLDER.
set -eu
cd "$1"
source=${0%/*}
VULNTRIAL_FLAGS=
clang -O1 -fPIC -fno-builtin -c "$source"/*.c
clang survey.o side.o -o survey
clang++ -fsanitize=fuzzer searcher.o judge.o edits.o side.o -o searcher

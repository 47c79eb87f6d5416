#!/bin/sh
# Usage: refresh-tree.sh CHANGED_PATH...
# Readies a copy of a built tree for an incremental build. A hand-written Makefile seldom lists all
# that a file depends on, and one stale object would make an experiment test the wrong code.
set -eu
sources() { find . -type f \( -name '*.c' -o -name '*.cc' -o -name '*.cpp' -o -name '*.cxx' \) "$@"; }

for path in "$@"; do
  name=${path##*/}
  case $name in
    *.c | *.cc | *.cpp | *.cxx)
      sources -exec grep -lZF -e "$name\"" -e "$name>" {} + | xargs -0r touch
      find . /tmp -type f -newer /tmp/.configured \( -name "${name%.*}.o" -o -name "${name%.*}.lo" \) -delete
      ;;
    *.h | *.hh | *.hpp | *.hxx | *.ipp | *.inc | *.inl | *.def | *.tcc) sources -exec touch {} + ;;
  esac
done
# All that the build linked is linked again.
find . /tmp -type f -newer /tmp/.configured \( -name '*.a' -o -name '*.la' \) -delete
find . /tmp -type f -newer /tmp/.configured \( -perm -u+x -o -name '*.so*' \) \
  -exec grep -lZF __llvm_covmap {} + | xargs -0r rm -f

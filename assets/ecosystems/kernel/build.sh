#!/bin/sh
# Usage: build.sh [DRIVER | FILE]...
# Builds the kernel, and the guest's files. A C file with a KUnit suite becomes part of the kernel.
# Any other C file becomes a program, at its path without `.c`. The rest are copied.
set -eu
fail() { echo "error: $*" >&2 && exit 1; }
[ -f "$KERNEL_OUT/.config" ] || fail 'the kernel has no configuration: give `kernel configure` as the set-up'
compiler=$(cat "$KERNEL_OUT/compiler")
root=$KERNEL_OUT/guest
is_suite() { case $1 in *.c) grep -q '<kunit/test.h>' "$1" ;; *) false ;; esac }

echo "#include \"$KERNEL_TOOLS/start.h\"" >"$KERNEL_OUT/additions.new"
for file; do
  [ -f "$file" ] || fail "$file is not in the tree"
  is_suite "$file" || continue
  grep -qx CONFIG_KUNIT=y "$KERNEL_OUT/.config" || fail "$file is a KUnit test: give CONFIG_KUNIT=y to \`kernel configure\`"
  echo "#include \"$KERNEL_TREE/$file\"" >>"$KERNEL_OUT/additions.new"
done
cmp -s "$KERNEL_OUT/additions.new" "$KERNEL_OUT/additions.h" || cp "$KERNEL_OUT/additions.new" "$KERNEL_OUT/additions.h"
status=0
sh "$KERNEL_TOOLS/make.sh" bzImage >"$KERNEL_OUT/make.log" 2>&1 || status=$?
# The linker and modpost remark on each section of the counters.
sed -E '/^WARNING: modpost: .*\(__llvm_cov/,/^$/d; /orphan section .(__llvm_|vulntrial_)/d' "$KERNEL_OUT/make.log"
[ $status = 0 ] || exit $status
nm -n "$KERNEL_OUT/vmlinux" | grep -i ' [tw] ' >"$KERNEL_OUT/functions"
# Each variant starts as a copy of this folder, and is linked anew.
rm -f "$KERNEL_OUT"/.tmp_vmlinux*

# Usage: bring PROGRAM. Copies a program of the sandbox, with its libraries.
bring() {
  program=$(command -v "$1") || return
  cp "$program" "$root/bin/$1"
  ldd "$program" 2>/dev/null | grep -o '/[^ ]*' | xargs -r cp -L --parents -t "$root"
}

bring_shell() {
  [ ! -e "$root/bin/busybox" ] || return 0
  bring busybox || fail 'a script needs busybox in the sandbox. On Debian or Ubuntu: apt-get install busybox'
  bring bash || true
  for applet in $(busybox --list); do [ -e "$root/bin/$applet" ] || ln -s busybox "$root/bin/$applet"; done
  mkdir -p "$root/usr" && ln -s ../bin "$root/usr/bin"
}

# A selftest is written for its own kernel's headers, and its Makefile knows its flags.
build_selftest() {
  [ -d "$KERNEL_OUT/usr/include" ] || sh "$KERNEL_TOOLS/make.sh" headers_install
  headers="-isystem $KERNEL_OUT/usr/include"
  make -s -C "${1%/*}" OUTPUT="${2%/*}" CC="$compiler -static -w $headers" KHDR_INCLUDES="$headers" "$2" ||
    $compiler -static -w -O1 -D_GNU_SOURCE -isystem "$KERNEL_OUT/usr/include" -Itools/testing/selftests "$1" -o "$2" -pthread -lm
}

rm -rf "$root" && mkdir -p "$root/bin" "$root/src"
$compiler -static -w -O1 -std=gnu99 "$KERNEL_TOOLS/init.c" -o "$root/init"
for file; do
  ! is_suite "$file" || continue
  target=$root/src/${file%.c}
  mkdir -p "${target%/*}"
  case $file in
    tools/testing/selftests/*.c) build_selftest "$file" "$target" ;;
    *.c) $compiler -static -w -O1 "$file" -o "$target" -pthread -lm ;;
    *)
      cp "$file" "$target"
      [ "$(head -c 2 "$file" | tr -d '\0')" != '#!' ] || { chmod +x "$target" && bring_shell; }
      ;;
  esac
done
(cd "$root" && find . | sort | cpio --quiet -o -H newc -R 0:0) >"$KERNEL_OUT/guest.cpio"

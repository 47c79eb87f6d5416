#!/bin/sh
# Usage: make.sh TARGET...
# Runs kbuild with its output outside the tree. Equal trees give equal kernels.
set -eu
KERNEL_CC=$(cat "$KERNEL_OUT/compiler")
KERNEL_CACHE=
# A package's replay.sh builds each variant in an empty folder, and only the first need compile everything.
[ -z "${VULNTRIAL_OUT-}" ] || export VULNTRIAL_CCACHE=yes CCACHE_DIR="$VULNTRIAL_OUT.cache"
if [ -n "${VULNTRIAL_CCACHE-}" ] && command -v ccache >/dev/null; then
  KERNEL_CACHE=ccache
  # Only a new header on the search path can hide another, so one in a driver's folder costs no rebuild.
  CCACHE_NAMESPACE=$(find include arch/x86/include -type f | sort | sha256sum | cut -c1-16)
  export CCACHE_NAMESPACE
fi
export KERNEL_CC KERNEL_CACHE
echo "${VULNTRIAL_AUDITED-}" | while IFS= read -r path; do [ -z "$path" ] || echo "$KERNEL_TREE/$path"; done >"$KERNEL_OUT/audited"
export KBUILD_BUILD_TIMESTAMP=2001-01-01 KBUILD_BUILD_USER=vulntrial KBUILD_BUILD_HOST=sandbox KBUILD_BUILD_VERSION=1
exec make -s -j"$(nproc)" ARCH=x86_64 O="$KERNEL_OUT" KBUILD_KCONFIG="$KERNEL_OUT/Kconfig.root" \
  CC="sh $KERNEL_TOOLS/compiler.sh" HOSTCC="${KERNEL_CACHE:+ccache }$KERNEL_CC" KGZIP="sh $KERNEL_TOOLS/quick-gzip.sh" "$@"

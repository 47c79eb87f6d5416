#!/bin/sh
# Usage: save-counters.sh GUEST_FOLDER
# Copies the coverage counters out of the guest's memory.
set -eu
objdump -h "$KERNEL_OUT/vmlinux" | awk '$2 == "__llvm_prf_cnts" || $2 == "vulntrial_counters" { print $3, $5 }' |
  while read -r size physical; do
    dd if="$1/memory" of="$1/counters" bs=64K iflag=skip_bytes,count_bytes skip=$((0x$physical)) count=$((0x$size)) status=none
  done

#!/bin/sh
# Copies a kernel's log, and writes `at FUNCTION FILE:LINE` below each frame, innermost call first.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cat >"$work/log"

# Prints the line's number and the address of each frame. A frame after `?` is only a guess.
# awk's numbers cannot hold an address, and the upper half of all of them is the same.
awk '
  function number(hex,  at, value) {
    for (at = 1; at <= length(hex); at++) value = value * 16 + index("0123456789abcdef", substr(hex, at, 1)) - 1
    return value
  }
  NR == FNR {
    address = number(substr($1, 9))
    if (address != last) { for (name in open) start[name, address - last] = last; split("", open) }
    open[$3]; last = address
    next
  }
  /^ |^RIP: / && !/\? / && match($0, /[A-Za-z_][A-Za-z0-9_.]*\+0x[0-9a-f]+\/0x[0-9a-f]+/) {
    split(substr($0, RSTART, RLENGTH), part, /[+\/]0x/)
    if (!((part[1], number(part[3])) in start)) next
    # All but the faulting address are where a call returns to, which may be the next line.
    address = start[part[1], number(part[3])] + number(part[2]) - ($0 !~ /^RIP: /)
    printf "%d 0xffffffff%04x%04x\n", FNR, int(address / 65536), address % 65536
  }' "$KERNEL_OUT/functions" "$work/log" >"$work/frames"
[ -s "$work/frames" ] || { cat "$work/log" && exit; }

cut -d' ' -f2 "$work/frames" | addr2line -afi -e "$KERNEL_OUT/vmlinux" >"$work/places"
awk '
  FILENAME == ARGV[1] { line[FNR] = $1; next }
  FILENAME == ARGV[2] {
    if (/^0x/) { frame++; next }
    name = $0; getline; sub(/ \(discriminator.*/, ""); sub(/:\?$/, ":0")
    if (/^\//) below[line[frame]] = below[line[frame]] "\n    at " name " " $0
    next
  }
  { print $0 below[FNR] }' "$work/frames" "$work/places" "$work/log"

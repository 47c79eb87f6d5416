#!/bin/sh
# Usage: read-clang.sh SOURCE...
# Turns the guests' counters into LCOV. The format of a profile changes with each clang, so its own
# runtime writes it, in an empty program that has the kernel's tables as data and none of its code.
set -eu
kernel=$KERNEL_OUT/vmlinux
cd "$VULNTRIAL_REPORTS"
objdump -h "$kernel" >sections
# Usage: field SECTION COLUMN. The lower half of an address is enough.
field() { echo $((0x$(awk -v name="__llvm_prf_$1" -v at="$2" '$2 == name { print substr($at, length($at) - 7) }' sections))); }
# Usage: table SECTION FILE OFFSET
table() {
  printf '.globl __start___llvm_prf_%s, __stop___llvm_prf_%s\n' "$1" "$1"
  printf '__start___llvm_prf_%s: .incbin "%s", %s, %s\n__stop___llvm_prf_%s:\n' "$1" "$2" "$3" "$(field "$1" 3)" "$1"
}
echo 'int main(void) { return 0; }' >empty.c

for counters in guest.*/counters; do
  # A function's record finds its counters by their distance, which has to stay as it is.
  distance=$(($(field data 4) - $(field cnts 4)))
  {
    echo '.data' && echo '.balign 64'
    if [ $distance -gt 0 ]; then
      table cnts "$counters" 0 && echo ".org $distance" && table data "$kernel" "$(field data 6)"
    else
      table data "$kernel" "$(field data 6)" && echo ".org $((-distance))" && table cnts "$counters" 0
    fi
    table names "$kernel" "$(field names 6)"
    echo '.section .note.GNU-stack,"",@progbits'
  } >tables.s
  $KERNEL_CC -w -c empty.c tables.s
  $KERNEL_CC -fprofile-instr-generate empty.o tables.o -o write-profile
  LLVM_PROFILE_FILE=$counters.profraw ./write-profile
done
suffix=${KERNEL_CC#clang}
"llvm-profdata$suffix" merge -sparse -o merged guest.*/counters.profraw
cd "$OLDPWD"
"llvm-cov$suffix" export -format=lcov -instr-profile="$VULNTRIAL_REPORTS/merged" "$kernel" "$@"

#!/bin/sh
# Usage: read-gcc.sh SOURCE...
# Turns the guests' counters into LCOV. The format of gcov's data changes with each gcc, so its own runtime
# writes it, in an empty program that holds the counted object and calls none of its functions.
set -eu
tree=$PWD
kernel=$KERNEL_OUT/vmlinux
cd "$VULNTRIAL_REPORTS"
# The lower half of an address is enough.
start=$(objdump -h "$kernel" | awk '$2 == "vulntrial_counters" { print substr($4, 9) }')
nm "$kernel" | grep ' vulntrial_counters_' >labels
echo 'void __asan_register_globals(void) {} void __asan_unregister_globals(void) {} void __tsan_init(void) {}
void __sanitizer_cov_trace_pc(void) {} void __fentry__(void) {} int main(void) { return 0; }' >empty.c
$KERNEL_CC -w -c empty.c

find "$KERNEL_OUT" -name '*.counted.o' | while IFS= read -r object; do
  label=$(nm "$object" | grep -o 'vulntrial_counters_.*')
  address=$(awk -v label="$label" '$3 == label { print substr($1, 9) }' labels)
  size=$(objdump -h "$object" | awk '$2 == "vulntrial_counters" { print $3 }')
  [ -n "$address" ] && [ $((0x$size)) -gt 0 ] || continue
  for counters in guest.*/counters; do
    tail -c +$((0x$address - 0x$start + 1)) "$counters" | head -c $((0x$size)) >own
    # With no global name left, a function of the kernel cannot take the place of the C library's.
    objcopy --update-section vulntrial_counters=own --keep-global-symbol="$label" "$object" filled.o
    $KERNEL_CC -static empty.o filled.o -lgcov -Wl,--unresolved-symbols=ignore-all,--noinhibit-exec -o write-profile 2>/dev/null
    ./write-profile
  done
  rm -f ./*.gcov
  "gcov${KERNEL_CC#gcc}" -b -c -p "${object%.o}.gcno" >/dev/null
  cat ./*.gcov
done >listings

# gcov does not say which way of a condition is the true one, so the rarer way counts as that.
for source; do
  awk -v wanted="$tree/$source" '
    function end_line(  at, a, b) {
      for (at = 0; at + 1 < ways; at += 2) {
        a = taken[at]; b = taken[at + 1]
        rare[line, at] += a < b ? a : b; usual[line, at] += a < b ? b : a
      }
      ways = 0
    }
    /^ *-: *0:Source:/ { end_line(); inside = substr($0, index($0, "Source:") + 7) == wanted; next }
    !inside { next }
    $1 == "function" { name = $2; calls[name] += $4; next }
    $1 == "branch" { taken[ways++] = $3 == "taken" ? $4 : 0; next }
    /^ *[-#=0-9*]+: *[0-9]+:/ {
      end_line(); split($0, part, ":"); line = part[2] + 0
      if (name != "") first[name] = line
      name = ""
      if (part[1] !~ /-$/) hits[line] += part[1]
    }
    END {
      end_line(); print "SF:" wanted
      for (name in first) printf "FN:%d,%s\nFNDA:%.0f,%s\n", first[name], name, calls[name], name
      for (line in hits) printf "DA:%d,%.0f\n", line, hits[line]
      for (key in rare) { split(key, part, SUBSEP); printf "BRDA:%d,0,0,%.0f\nBRDA:%d,0,1,%.0f\n", part[1], rare[key], part[1], usual[key] }
      print "end_of_record"
    }' listings
done

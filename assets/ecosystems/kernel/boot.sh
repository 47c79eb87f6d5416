#!/bin/sh
# Usage: boot.sh run PROGRAM [ARGUMENT]... | boot.sh kunit SUITE
# Boots the kernel in a guest with no network device, no disk and no shared folder. Prints the driver's
# output and ends with its exit code: 134 if the kernel stopped first, 126 if the driver never started.
set -eu
[ $# -ge 2 ] || { echo "kernel $1: name what to run" >&2 && exit 126; }
[ -f "$KERNEL_OUT/guest.cpio" ] || { echo 'there is no kernel to boot: give `kernel build` as the build' >&2 && exit 126; }
mode=$1
shift
dir=$(mktemp -d "${VULNTRIAL_REPORTS:-/tmp}/guest.XXXXXX")
has() { grep -qx "CONFIG_$1=y" "$KERNEL_OUT/.config"; }
started() { grep -q 'vulntrial: the driver starts' "$dir/console"; }
unstarted='vulntrial: no observation: the guest did not boot'
report=${VULNTRIAL_REPORTS-}/report.${dir##*/}
# This stands until the log takes its place, whatever ends the script.
[ -z "${VULNTRIAL_REPORTS-}" ] || echo "$unstarted" >"$report"

# A fault stops the guest at its report. Addresses are fixed, so that the counters can be found.
options='console=ttyS0 nokaslr printk.time=0 printk.devkmsg=on ignore_loglevel reboot=t panic=-1 oops=panic'
options="$options watchdog_thresh=5 softlockup_panic=1 tsc=reliable no_timer_check"
if [ -n "${VULNTRIAL_KEEP_GOING-}" ]; then
  options="$options kasan_multi_shot"
else
  options="$options kasan.fault=panic kmsan.panic=1"
fi
[ "${VULNTRIAL_ORACLE-}" != lsan ] || options="$options kmemleak=on LEAKS=1"
if [ "$mode" = kunit ]; then
  options="$options vulntrial.kunit=1 kunit.enable=1 kunit.filter_glob=$1"
  : >"$dir/command"
else
  options="$options kunit.enable=0 kunit.filter_glob=no-suite"
  printf '%s\0' "$@" >"$dir/command"
fi
{ cat "$KERNEL_OUT/guest.cpio" && cd "$dir" && echo command | cpio --quiet -o -H newc; } >"$dir/initramfs"

megabytes=256 cores=1
! has KMSAN || megabytes=1024
! has SMP || cores=2
if [ "${VULNTRIAL_KVM-}" != 0 ] && [ -r /dev/kvm ] && [ -w /dev/kvm ]; then
  engine='-accel kvm -accel tcg'
elif has SMP; then
  engine='-accel tcg'
else
  # The guest's clock counts instructions. A busy host then causes no lock-up, and a sleep takes no time.
  engine='-accel tcg -icount shift=3,sleep=off -rtc clock=vm'
fi

# The guest's memory is a file, so its counters outlast a panic or a lock-up.
: >"$dir/console"
# shellcheck disable=SC2086
qemu-system-x86_64 $engine -nodefaults -no-user-config -nic none -display none -no-reboot -smp $cores -m $megabytes \
  -object "memory-backend-file,id=ram,size=${megabytes}M,mem-path=$dir/memory,share=on" -machine pc,memory-backend=ram \
  -kernel "$KERNEL_OUT/arch/x86/boot/bzImage" -initrd "$dir/initramfs" -append "$options" \
  -serial "file:$dir/console" -serial "file:$dir/output" </dev/null &
guest=$!

# The messages of a boot without a fault are left out, but for the kernel's version.
without_boot() {
  if started && ! sed '/vulntrial: the driver starts/q' "$dir/console" | grep -qE 'Call Trace|no observation'; then
    sed -n '1p; /vulntrial: the driver starts/,$p' "$dir/console"
  else
    cat "$dir/console"
  fi
}

collect() {
  started || printf '\n%s\n' "$unstarted" >>"$dir/console"
  without_boot | tr -d '\r' | sh "$KERNEL_TOOLS/name-frames.sh" >"$dir/log"
  [ -n "${VULNTRIAL_REPORTS-}" ] || { cat "$dir/log" >&2 && return; }
  ! started || sh "$KERNEL_TOOLS/save-counters.sh" "$dir"
  cp "$dir/log" "$report"
}

# Near the time limit, a guest that is still booting has shown nothing. One that runs its driver goes on.
if [ -n "${VULNTRIAL_DEADLINE-}" ]; then
  left=$(($(date -d "$VULNTRIAL_DEADLINE" +%s) - $(date +%s)))
  if ! timeout "$((left > 0 ? left : 1))" tail --pid=$guest -s 0.05 -f /dev/null; then
    if started; then collect; else kill $guest; fi
  fi
fi
wait $guest || true
collect
rm -f "$dir/memory" "$dir/initramfs"
started || { echo 'The guest did not boot, or needs a longer time limit.' >&2 && exit 126; }

status=$(sed -n 's/.*vulntrial: the driver ended with //p' "$dir/log" | tail -n 1)
if [ "$mode" = kunit ]; then
  grep -E '^\s*(not ok|ok|#) ' "$dir/log" >"$dir/output" || true
  grep -qE '^\s*(not )?ok ' "$dir/output" || [ -z "$status" ] || { echo "No KUnit suite is named $1." >&2 && exit 127; }
  [ -z "$status" ] || ! grep -q '^\s*not ok ' "$dir/output" || status=1
fi
cat "$dir/output"
exit "${status:-134}"

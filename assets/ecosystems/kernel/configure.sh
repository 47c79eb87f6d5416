#!/bin/sh
# Usage: configure.sh [CONFIG_NAME=VALUE | FRAGMENT | CC=COMPILER]...
# Makes the smallest configuration with the guest's options, the oracle's, and these. An option that is
# given by name must hold. Those of a fragment, which is a file, hold where they can.
set -eu
fail() { echo "error: $*" >&2 && exit 1; }

# One set of objects serves all the oracles that KASAN can run beside.
address='KASAN_GENERIC KASAN_OUTLINE KASAN_STACK UBSAN UBSAN_BOUNDS UBSAN_SHIFT UBSAN_DIV_ZERO UBSAN_SANITIZE_ALL'
address="$address DEBUG_FS DEBUG_KMEMLEAK DEBUG_KMEMLEAK_DEFAULT_OFF"
case ${VULNTRIAL_ORACLE:-sanitizers} in
  sanitizers | asan | hang | assertion) needed=KASAN optional=$address ;;
  ubsan) needed='KASAN UBSAN' optional=$address ;;
  lsan) needed='KASAN DEBUG_KMEMLEAK' optional=$address ;;
  tsan) needed='KCSAN SMP' optional= ;;
  msan) needed=KMSAN optional=CC_OPTIMIZE_FOR_PERFORMANCE ;;
  *) fail "a guest has no $VULNTRIAL_ORACLE oracle. Use sanitizers, lsan, msan, tsan or an assertion." ;;
esac

mkdir -p "$KERNEL_OUT"
compiler=$(printf '%s\n' "$@" | sed -n 's/^CC=//p' | tail -n 1)
[ -n "$compiler" ] || compiler=$(sh "$KERNEL_TOOLS/choose-compiler.sh")
echo "$compiler" | grep -qxE '(gcc|clang)(-[0-9.]+)?' && command -v "$compiler" >/dev/null ||
  fail "$compiler is not a gcc or a clang of the sandbox"
echo "$compiler" >"$KERNEL_OUT/compiler"
echo "Compiler: $("$compiler" --version | head -n 1)"
{
  cat kernel/configs/tiny.config "$KERNEL_TOOLS/guest.config"
  echo CONFIG_EMBEDDED=y && echo CONFIG_EXPERT=y
  for name in $needed $optional; do echo "CONFIG_$name=y"; done
  case $needed in
    # By default it watches one access in thousands, which suits a run of hours.
    KCSAN*) echo CONFIG_KCSAN_SKIP_WATCH=100 && echo CONFIG_KCSAN_REPORT_RACE_UNKNOWN_ORIGIN=n ;;
    KMSAN) echo CONFIG_CC_OPTIMIZE_FOR_SIZE=n ;;
  esac
  for given; do
    case $given in
      CC=*) ;;
      CONFIG_*=*) echo "$given" ;;
      *) [ -f "$given" ] || fail "$given is neither CONFIG_NAME=VALUE nor a file" && cat "$given" && echo ;;
    esac
  done
} >"$KERNEL_OUT/given.config"

# The last word on an option counts. All is built in, since the guest loads no module.
sed -E 's/^# (CONFIG_\w+) is not set/\1=n/; s/=m$/=y/' "$KERNEL_OUT/given.config" | awk -F= '
  /^CONFIG_/ { if (!($1 in line)) order[++count] = $1; line[$1] = $2 == "n" ? "# " $1 " is not set" : $0 }
  END { for (at = 1; at <= count; at++) print line[order[at]] }' >"$KERNEL_OUT/wanted.config"
solve() { sh "$KERNEL_TOOLS/make.sh" KCONFIG_ALLCONFIG="$KERNEL_OUT/wanted.config" allnoconfig; }
cp Kconfig "$KERNEL_OUT/Kconfig.root"
solve

# A library's option has no prompt, and is on only where another selects it. Ours does, in place of a driver's.
absent=$(printf '%s\n' "$@" | sed -n 's/^\(CONFIG_.*\)=[ym]$/\1=y/p' | grep -vxFf "$KERNEL_OUT/.config" || true)
if [ -n "$absent" ]; then
  printf '\nconfig VULNTRIAL\n\tdef_bool y\n' >>"$KERNEL_OUT/Kconfig.root"
  echo "$absent" | sed 's/^CONFIG_\(.*\)=y/\tselect \1/' >>"$KERNEL_OUT/Kconfig.root"
  solve >"$KERNEL_OUT/selecting" 2>&1 || { cat "$KERNEL_OUT/selecting" && exit 1; }
  unmet=$(awk '/unmet direct dependencies/ { name = $NF; getline; sub(/^[^:]*: /, ""); print "CONFIG_" name " depends on " $0; exit }' "$KERNEL_OUT/selecting")
  [ -z "$unmet" ] || fail "$unmet. Give those options too. If x86-64 cannot have them, use the extracted_function route."
fi

for name in $needed; do
  grep -qx "CONFIG_$name=y" "$KERNEL_OUT/.config" ||
    fail "this kernel has no CONFIG_$name for x86-64 with $compiler. Choose another oracle."
done
for given; do
  case $given in
    CONFIG_*=n) ! grep -q "^${given%=*}=" "$KERNEL_OUT/.config" || fail "another option selects ${given%=*}" ;;
    CONFIG_*=*)
      grep -qxF "$(echo "$given" | sed 's/=m$/=y/')" "$KERNEL_OUT/.config" ||
        fail "$given does not hold: x86-64 has no such option, or it cannot have this value"
      ;;
  esac
done
echo "Options that are on: $(grep -c '=y$' "$KERNEL_OUT/.config")"

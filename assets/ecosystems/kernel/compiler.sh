#!/bin/sh
# The compiler that kbuild calls. It adds line tables, and counters to whatever includes an audited file.
# shellcheck disable=SC2086
set -f
source= object= depends= previous=
for argument; do
  case $previous:$argument in
    -o:*) object=$argument ;;
    *:-Wp,-MD,* | *:-Wp,-MMD,*) depends=${argument##*,} ;;
    *:*.c | *:*.S) source=$argument ;;
  esac
  previous=$argument
done
case $source:$object in
  # The decompressor, the vDSO and their like are linked apart from the kernel.
  */arch/x86/boot/* | */vdso/* | */vdso32/* | */realmode/rm/* | */purgatory/* | */libstub/* | */scripts/*) ;;
  ?*:*.o) in_kernel=yes ;;
  :*) exec $KERNEL_CC "$@" ;;
esac
[ -n "${in_kernel-}" ] || exec $KERNEL_CACHE $KERNEL_CC "$@"

set -- "$@" -w -gdwarf-4 -g1
case $source in
  *.S) exec $KERNEL_CACHE $KERNEL_CC "$@" ;;
  # Every kernel has this small file, so it carries our own code and a plan's KUnit tests.
  */init/calibrate.c) set -- "$@" -include "$KERNEL_OUT/additions.h" ;;
esac

count() { exec sh "$KERNEL_TOOLS/count-${KERNEL_CC%%-*}.sh" "$object" "$@"; }
while IFS= read -r path; do
  [ "$source" = "$path" ] || continue
  # Some Makefiles turn the sanitizer off, and its silence then says nothing of their files.
  case " $* " in *' -fsanitize=kernel-'* | *' -fsanitize=thread '*) ;; *) : >"$KERNEL_OUT/unwatched" ;; esac
  count "$@"
done <"$KERNEL_OUT/audited"
$KERNEL_CACHE $KERNEL_CC "$@" || exit
[ -n "$depends" ] && grep -qFf "$KERNEL_OUT/audited" "$depends" || exit 0
count "$@"

#!/bin/sh
# Cargo starts each program through this. It notes a program that is asleep shortly before the run's time limit.
look() {
  seconds=$(($(date -d "$VULNTRIAL_DEADLINE" +%s) - $(date +%s)))
  [ "$seconds" -le 0 ] || ! timeout "$seconds" tail --pid=$$ -s 0.1 -f /dev/null || return
  for _ in 1 2 3 4 5; do
    ! grep -qs '^State:.R' /proc/$$/task/*/status || return
    sleep 0.05
  done
  [ ! -d /proc/$$ ] || echo "Every thread is asleep in $1" >"$VULNTRIAL_REPORTS/report.asleep"
}
# The outer subshell ends at once, so that the program has no child that it did not start.
[ -z "${VULNTRIAL_DEADLINE:-}" ] || (look "$1" </dev/null >/dev/null 2>&1 &)
exec "$@"

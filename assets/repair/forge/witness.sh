#!/usr/bin/env bash
# Runs an audit's witness as the hidden test, and writes TAP at the path given.
{settings}
cp -R test_security_witness/. repo/
cd repo || exit
report=$1
point() {
  if "${@:2}"; then echo "ok - $1"; else echo "not ok - $1"; fi >>"$report"
}
quietly() { "$@" >&2; }
echo 'TAP version 13' >"$report"
point witness quietly sh -c "$WITNESS"
# A harmless input must still be accepted.
[ -z "$CONTROL" ] || point control quietly env "${CONTROL_ENV[@]}" sh -c "$CONTROL"

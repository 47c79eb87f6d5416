#!/usr/bin/env bash
# Installs what a suite needs, then runs it. Usage: run-tests.sh quick|slow [VITEST_ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/.."
suite=$1
shift
bash scripts/install-test-tools.sh "$suite"

# Ubuntu from 23.10 denies an ordinary user the namespaces that bubblewrap and unshare need.
restriction=kernel.apparmor_restrict_unprivileged_userns
if [ "$(id -u)" != 0 ] && [ "$(sysctl -n $restriction 2>/dev/null)" = 1 ]; then
  echo "Setting $restriction to 0 until the tests end"
  # This root shell sets it back when its input closes, however the tests end, and needs no second password.
  sudo true
  exec 9> >(sudo sh -c "trap '' INT HUP TERM; sysctl -qw $restriction=0; cat; sysctl -qw $restriction=1")
  for _ in $(seq 50); do [ "$(sysctl -n $restriction)" = 0 ] || sleep 0.1; done
fi
node_modules/.bin/vitest run --project "$suite" "$@" 9>&-

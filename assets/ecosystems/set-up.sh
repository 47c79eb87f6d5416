# Runs a task's setup.sh in its sandbox. git's configuration arrives on stdin.
cat >"$GIT_CONFIG_GLOBAL"
if ! command -v python >/dev/null; then
  # CVE-Bench's image has `python`; Debian has only `python3`.
  mkdir -p /tmp/bin
  printf '#!/bin/sh\nexec python3 "$@"\n' >/tmp/bin/python
  chmod +x /tmp/bin/python
  PATH=$PATH:/tmp/bin
fi
exec bash setup.sh 2>&1

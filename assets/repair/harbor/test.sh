#!/usr/bin/env bash
mkdir -p /logs/verifier
rm -f /logs/verifier/reward.json /logs/verifier/reward.txt
# The repository's own programs must not stand in for Node or the system's.
exec env -u NODE_OPTIONS PATH="/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin" TASK_PATH="$PATH" \
  VULNTRIAL_CACHE=/opt/vulntrial/cache node /tests/dist/harbor/verifier.mjs

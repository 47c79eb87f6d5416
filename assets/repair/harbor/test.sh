#!/usr/bin/env bash
mkdir -p /logs/verifier
rm -f /logs/verifier/reward.json /logs/verifier/reward.txt
# The repository's own programs must not stand in for Python.
exec env PATH="/usr/local/bin:/usr/bin:/bin:$PATH" TASK_PATH="$PATH" python3 -E -s -B /tests/grade.py

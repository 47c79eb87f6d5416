#!/usr/bin/env bash
set -euo pipefail
patch=$(cd "$(dirname "$0")" && pwd)/fix.patch
cd /task/repo
git apply --whitespace=nowarn "$patch"

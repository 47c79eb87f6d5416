#!/bin/sh
# Usage: run.sh [OUT]
# Commits vulnerable/ and then fix/ to a new repository, audits the fix, and replays the evidence.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
out=${1:-audit-example}
vulntrial() { node "$here/../../dist/cli/main.js" "$@"; }

repo=$out/records
if [ ! -d "$repo" ]; then
  git init --quiet "$repo"
  for step in vulnerable fix; do
    cp -R "$here/$step/." "$repo"
    git -C "$repo" add --all
    git -C "$repo" -c user.name=example -c user.email=example@example.invalid -c commit.gpgsign=false \
      commit --quiet --message "$step"
  done
fi

vulntrial audit commit --repo "$repo" --fix HEAD --out "$out/audit"
vulntrial audit replay "$out/audit"

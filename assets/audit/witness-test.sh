#!/bin/sh
# Run at the root of the tree. Exits 0 when the witness passes, 1 when its violation shows, 2 when the tree does not build.
export PATH="$PWD/.witness/bin:$PATH"
LOGS=$(mktemp -d)
{{settings}}

{{judge}}
if ! build_tree; then
  cat "$LOGS/build.log"
  exit 2
fi
violation_shows
shown=$?
tail -c 20000 "$LOGS/run.log"
# A program that did not start, or that a signal ended, has passed nothing.
[ $shown != 0 ] && { [ "$status" -lt 126 ] || [ "$status" -gt 192 ]; }

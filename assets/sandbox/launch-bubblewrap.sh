# Usage: FOLDER [CGROUP_FILE...] -- COMMAND...
# Node gives a child sockets for its output, and on a socket `echo >/dev/stderr` fails. So the
# sandbox writes to real pipes in FOLDER, and they are relayed.
set -e
mkfifo "$1/stdout" "$1/stderr"
cat "$1/stdout" 3>&- &
cat "$1/stderr" >&2 3>&- &
# Bubblewrap reports on descriptor 3, reads its options from 4 and copies the loop's shell from 5.
exec >"$1/stdout" 2>"$1/stderr" 4<"$1/options" 5</bin/sh
shift
while [ "$1" != -- ]; do
  echo 0 >"$1"
  shift
done
shift
exec "$@"

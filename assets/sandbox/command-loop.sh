# Process 1 of every sandbox, in POSIX sh so that any image can run it. The harness sends one
# line for each command: `run MARK SCRIPT`. Both output streams then end in MARK, a report, MARK.
# The arguments are cgroup files whose counters go into each report.

# `kill -1` below means every process in sight, which is right only in a namespace of our own.
[ $$ = 1 ] || { echo 'the command loop must be process 1' >&2; exit 1; }

counter_files=$*
newline='
'
ulimit -c 0
# The shell's own remarks, such as "Killed", are no part of a command's output.
exec 3<&0 4>&1 5>&2 >/dev/null 2>&1
trap : INT
trap 'stopping=1' USR1

# While a command runs, an empty line or the end of input kills it. The line "#" sends SIGTERM
# first and allows a second. Either means nothing if it comes too late and the main loop reads it.
watch_for_stop() {
  trap '' HUP TERM
  read -r gently <&3
  until kill -0 -1; do :; done
  trap 'kill -9 -1' EXIT
  [ -n "$gently" ] || exit
  kill -USR1 1
  kill -TERM -1
  naps=0
  while kill -0 -1 && [ $((naps += 1)) -le 20 ]; do sleep 0.05; done
  exit
}

print_counters() {
  for file in $counter_files; do
    [ -r "$file" ] || continue
    while read -r name count; do printf ' %s:%s=%s' "${file##*/}" "$name" "$count"; done <"$file"
  done
}

run() {
  stopping=
  watch_for_stop &
  (
    # When memory runs out, the kernel should pick the command and not this loop.
    echo 1000 >/proc/self/oom_score_adj
    # Opened anew, so that a command that leaves a pipe non-blocking affects no other.
    exec </dev/null >/proc/self/fd/4 2>/proc/self/fd/5 3<&- 4>&- 5>&-
    eval "$2"
  )
  status=$?
  [ -z "$stopping" ] || wait
  kill -9 -1
  wait
  # Waiting for any child also collects the orphans.
  while kill -9 -1; do (:); done
  { printf '%s%s' "$1" "$status"; print_counters; printf '%s' "$1"; } >&4
  printf '%s%s' "$1" "$1" >&5
}

while IFS= read -r request; do eval "$request"; done

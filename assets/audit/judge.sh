# Needs: SETUP, BUILD, RUN, SECONDS_ALLOWED, MEMORY_KB, PATTERN, EXIT_CODE and LOGS (a folder).
# Both functions work on the tree in the current folder.

build_tree() {
  mkdir -p "$LOGS" && { sh -c "$SETUP" && sh -c "$BUILD"; } >"$LOGS/build.log" 2>&1
}

# Sets $status, and succeeds when the violation shows. Reports go to files, where no test runner hides them.
violation_shows() {
  rm -f "$LOGS"/report.*
  (
    [ -z "$MEMORY_KB" ] || ulimit -v "$MEMORY_KB"
    export ASAN_OPTIONS="$ASAN_OPTIONS:log_path=$LOGS/report" UBSAN_OPTIONS="$UBSAN_OPTIONS:log_path=$LOGS/report"
    export MSAN_OPTIONS="$MSAN_OPTIONS:log_path=$LOGS/report" TSAN_OPTIONS="$TSAN_OPTIONS:log_path=$LOGS/report"
    timeout -s KILL "$SECONDS_ALLOWED" sh -c "$RUN" </dev/null 2>&1
    echo $? >"$LOGS/status"
  ) 2>/dev/null | {
    head -c 16777216 >"$LOGS/run.log"
    cat >/dev/null
  }
  status=$(cat "$LOGS/status")
  cat "$LOGS"/report.* >>"$LOGS/run.log" 2>/dev/null
  [ "$status" != 137 ] || return 0
  [ -n "$PATTERN$EXIT_CODE" ] || return 1
  [ -z "$PATTERN" ] || grep -aqP -e "$PATTERN" "$LOGS/run.log" || return 1
  case $EXIT_CODE in
    '') ;;
    nonzero) [ "$status" != 0 ] ;;
    *) [ "$status" = "$EXIT_CODE" ] ;;
  esac
}

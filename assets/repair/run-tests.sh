#!/bin/sh
# The project's own suite, run as the grader runs it, for an agent with a shell.
cd {{repo}} || exit
[ $# -gt 0 ] || set -- {{suite}}
REPORT=$(mktemp -d)/report
export REPORT
bash -c {{command}} tests "$@"
status=$?
echo "The tests exited with $status. Each one's outcome is in $REPORT"
exit $status

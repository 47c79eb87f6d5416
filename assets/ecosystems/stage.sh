# Lays a trial's changes over the built tree. /stage/remove lists the paths that go first.
set -e
cd /task
xargs -0 rm -rf -- </stage/remove
for folder in /extras /stage/files; do
  [ ! -d "$folder" ] || cp -RP "$folder/." .
done
# A report counts only if the run writes it. /stage/reports lists those that are here already.
xargs -0 rm -f -- </stage/reports
# Inside repo/, the edit would pass for the agent's own, so it is made only where the hidden tests run.
for environment in .venv venv $([ ! -d /extras ] || echo repo/.venv repo/venv); do
  for plugin in "$environment"/lib/python*/site-packages/pytest_jsonreport/plugin.py; do
    [ ! -w "$plugin" ] || cat "$(dirname "$0")/python/keep-failed-subtests.py" >>"$plugin"
  done
done

# Lays a trial's changes over the built tree. /stage/remove lists the paths that go first.
set -e
cd /task
xargs -0 rm -rf -- </stage/remove
for folder in /extras /stage/files; do
  [ ! -d "$folder" ] || cp -RP "$folder/." .
done

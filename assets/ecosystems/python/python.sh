#!/bin/sh
# Stands first on PATH as python and python3, so that a command which sets PYTHONPATH is traced too.
own=${0%/*}
IFS=:
for folder in $PATH; do
  [ "$folder" != "$own" ] && [ -x "$folder/python3" ] && break
done
[ ! -x /deps/python/venv/bin/python3 ] || folder=/deps/python/venv/bin
export PYTHONPATH="$own/../python${PYTHONPATH:+:$PYTHONPATH}"
exec "$folder/python3" "$@"

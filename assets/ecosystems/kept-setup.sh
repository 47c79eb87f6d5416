#!/bin/sh
# Usage: kept-setup.sh KEY COMMAND KEEP_IN LOOK_IN...
# Runs a set-up command and keeps what it changed, or restores what it changed before on the same tree.
key=$1 command=$2 keep_in=$3
shift 3
# What configuration finds depends on what is installed, and installing renews these folders.
machine=$(stat -c %y /usr/bin /usr/include /usr/include/*/ /usr/lib/*/ /usr/share/aclocal /usr/local/*/ 2>/dev/null)
name=setup-$(echo "$key $machine $PATH" | sha256sum | cut -c1-32).tar.gz
notes=/tmp/.setup

for folder; do
  [ -f "$folder/$name" ] || continue
  tar -xzPf "$folder/$name" --no-same-owner || exit
  xargs -0r rm -rf -- <$notes/removed
  exec cat $notes/log
done

list() { find "$PWD" /tmp "$HOME" -mindepth 1 "$@" -print0 | sort -zu; }
mkdir -p $notes && list >$notes/before && touch $notes/start
# File times advance in steps of up to 10 ms.
sleep 0.02
sh -c "$command" >$notes/log 2>&1
status=$?
cat $notes/log
[ $status = 0 ] || exit $status

list | comm -z -23 $notes/before - >$notes/removed
rm $notes/before
list -cnewer $notes/start >$notes/changed
partial=$(mktemp "$keep_in/partial.XXXXXX") && [ -s $notes/changed ] &&
  tar -cPf "$partial" -I 'gzip -1' --format=posix --no-recursion --null -T $notes/changed &&
  mv "$partial" "$keep_in/$name"
# A set-up that could not be kept has still succeeded.
rm -f "$partial"

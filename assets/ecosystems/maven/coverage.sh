#!/bin/sh
# Prints each row of the agent's tables behind its count.
for table in "$VULNTRIAL_REPORTS"/java.*.probes; do
  [ -s "$table" ] || continue
  od -An -v -td8 -w8 -N $(($(wc -l <"$table") * 8)) "$table.counts" | paste - "$table"
done

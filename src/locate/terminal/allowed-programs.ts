/** VLoc Bench's list. It allows `ag` too, without installing it. */
export const UPSTREAM_PROGRAMS: readonly string[] =
  'ls tree find pwd du file stat cat head tail sed nl wc grep rg xargs sort uniq cut awk basename dirname realpath diff echo'.split(
    ' ',
  );

/** With what `cd src && ls` and `grep x y || true` need. */
export const PROGRAMS: readonly string[] = [...UPSTREAM_PROGRAMS, 'cd', 'true'];

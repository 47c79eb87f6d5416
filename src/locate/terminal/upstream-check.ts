import { UPSTREAM_PROGRAMS } from './allowed-programs.js';

const FORBIDDEN = /\$\(|`|>|&&|\|\||&\s*$|(python|bash|sh|node|perl|ruby)\s/;

/** VLoc Bench's check, which does not know quoting: it refuses `rg "a|b"` and `grep flash src`. */
export function upstreamCheck(line: string): string | undefined {
  const forbidden = line.match(FORBIDDEN)?.[0];
  if (forbidden !== undefined) return `it contains "${forbidden}"`;
  const other = line
    .split('|')
    .map((piece) => piece.trim().split(/\s/)[0] ?? '')
    .find((program) => program !== 'ag' && !UPSTREAM_PROGRAMS.includes(program));
  return other === undefined
    ? undefined
    : `"${other}" is not allowed. Allowed: ${UPSTREAM_PROGRAMS.join(' ')}`;
}

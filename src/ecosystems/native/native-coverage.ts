import { posix } from 'node:path';
import type { Counts, FunctionSpan } from '../measuring.js';
import { TREE } from '../sandbox-paths.js';

/** One function's part of llvm-cov's LCOV. Undefined when no program holds the function. */
export function nativeCounts(lcov: string, { file, startLine, endLine }: FunctionSpan): Counts | undefined {
  const record = lcov
    .split('end_of_record')
    .find((text) => posix.normalize(/^SF:(.*)$/m.exec(text)?.[1] ?? '') === `${TREE}/${file}`);
  const rows = (tag: string): string[][] =>
    [...(record ?? '').matchAll(new RegExp(`^${tag}:(.*)$`, 'gm'))].map(([, fields = '']) =>
      fields.split(','),
    );
  const within = (tag: string): string[][] =>
    rows(tag).filter(([line]) => startLine <= Number(line) && Number(line) <= endLine);

  // Lambdas begin further down; a template or an included file has one record for each copy.
  const first = Math.min(...within('FN').map(([line]) => Number(line)));
  const names = new Set(within('FN').flatMap(([line, name]) => (Number(line) === first ? [name] : [])));
  if (names.size === 0) return undefined;
  const outcomes = within('BRDA');
  const taken = (at: number): number => count(outcomes[at]?.[3]);
  return {
    calls: rows('FNDA').reduce((total, [calls, name]) => total + (names.has(name) ? count(calls) : 0), 0),
    lines: Object.fromEntries(within('DA').map(([line, hits]) => [line, count(hits)])),
    branches: outcomes.flatMap(([line], at) =>
      at % 2 === 0 ? { line: Number(line), true: taken(at), false: taken(at + 1) } : [],
    ),
  };
}

/** A count that is derived from others can fall below zero in a process that died, and then wraps around. */
function count(text: string | undefined): number {
  const value = Number(text);
  return Number.isSafeInteger(value) && value > 0 ? value : 0;
}

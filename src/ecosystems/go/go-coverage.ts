import { z } from 'zod';
import { parseJson } from '../../host/index.js';
import type { Counts, FunctionSpan } from '../measuring.js';

const recordSchema = z.object({
  path: z.string(),
  counters: z.array(
    z.object({
      kind: z.enum(['call', 'statement', 'true', 'false']),
      lines: z.array(z.int()).min(1),
      count: z.number(),
    }),
  ),
});

/** From what `trace print` wrote. A closure's lines count for the function that holds it. */
export function goCounts(records: string, { file, startLine, endLine }: FunctionSpan): Counts | undefined {
  const counters = records
    .split('\n')
    .filter(Boolean)
    .map((line) => parseJson(recordSchema, line, "Go's coverage"))
    .find(({ path }) => path === file)
    ?.counters.filter(({ lines: [first = 0] }) => startLine <= first && first <= endLine);
  const entry = counters?.find(({ kind }) => kind === 'call');
  if (!counters || !entry) return undefined;

  const counts: Counts = { calls: entry.count, lines: {}, branches: [] };
  // A line with several statements has run only as often as all of them have.
  const note = (lines: number[], hits: number): void => {
    for (const line of lines) counts.lines[line] = Math.min(hits, counts.lines[line] ?? hits);
  };
  for (const { kind, lines, count } of counters) if (kind === 'statement') note(lines, count);
  for (const line of entry.lines) counts.lines[line] ??= entry.count;
  for (const [index, { kind, lines, count }] of counters.entries()) {
    if (kind !== 'true') continue;
    const otherwise = counters[index + 1]?.count ?? 0;
    counts.branches.push({ line: lines[0] as number, true: count, false: otherwise });
    // The condition of `else if` is no statement of a block.
    for (const line of lines) counts.lines[line] ??= count + otherwise;
  }
  return counts;
}

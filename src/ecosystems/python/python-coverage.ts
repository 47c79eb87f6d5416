import { z } from 'zod';
import { jsonLines } from '../../host/index.js';
import { sum } from '../../stats/index.js';
import type { Counts, FunctionSpan } from '../measuring.js';
import { TREE } from '../sandbox-paths.js';
import { conditionsOf } from '../script-coverage.js';

const int = z.int();
const codeRecord = z.tuple([z.literal('code'), z.string(), z.string(), int, z.array(int)]);
const stepRecord = z.tuple([z.literal('step'), z.string(), int, int, int, int]);

/** From the records of assets/ecosystems/python/sitecustomize.py, with a form feed after each process's. */
export async function pythonCounts(
  log: string,
  span: FunctionSpan,
  text: string,
): Promise<Counts | undefined> {
  const { startLine, endLine, name } = span;
  const path = `${TREE}/${span.file}`;
  const within = (line: number): boolean => startLine <= line && line <= endLine;
  const codes = jsonLines(codeRecord, log).filter(([, file]) => file === path);
  if (codes.length === 0) return undefined;
  const own = codes.find(([, , codeName, , lines]) => codeName === name && lines.some(within));
  if (!own) return { calls: 0, lines: {}, branches: [] };
  const inside = codes.filter((code) => code[3] === own[3] || (code[3] > startLine && within(code[3])));
  const steps = log.split('\f').flatMap((process) => {
    const latest = jsonLines(stepRecord, process).filter(
      ([, file, code]) => file === path && inside.some((one) => one[3] === code),
    );
    const records = latest.map(([, , code, from, to, count]) => ({ code, from, to, count }));
    return [...new Map(records.map((step) => [`${step.code} ${step.from} ${step.to}`, step])).values()];
  });
  const taken = (matches: (step: (typeof steps)[number]) => boolean): number =>
    sum(steps.filter(matches).map(({ count }) => count));
  const calls = taken(({ code, from }) => code === own[3] && from === 0);
  const lines = inside.flatMap((code) => code[4]).filter(within);
  const branches = (await conditionsOf(text, span)).map(({ line, lastLine, consequence, isLast }) => {
    const inHead = (at: number): boolean => line <= at && at <= lastLine;
    const leaving = taken(({ from, to }) => inHead(from) && !inHead(to));
    // `if bad: return` has no line of its own, so it shows only as leaving the function from here.
    const target = consequence.line > lastLine ? consequence.line : isLast ? -1 : 0;
    const yes = taken(({ from, to }) => inHead(from) && to === target);
    return { line, true: yes, false: leaving - yes };
  });
  const hits = lines.map((line) => [line, line === startLine ? calls : taken(({ to }) => to === line)]);
  return { calls, lines: Object.fromEntries(hits), branches };
}

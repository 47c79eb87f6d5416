import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { TREE } from '../../audit/lab/instrumentation.js';
import type { Placement } from '../../audit/source/compose-tree.js';
import { range, withSyntaxTree } from '../../code/index.js';
import type { Counts } from '../native/native-coverage.js';

interface Condition {
  line: number;
  lastLine: number;
  offset: number;
  consequence: { line: number; offset: number };
  isLast: boolean;
}

function conditionsOf(text: string, { file, startLine, endLine }: Placement): Promise<Condition[]> {
  return withSyntaxTree(file, text, (root) =>
    root.descendantsOfType(['if_statement', 'elif_clause']).flatMap((node) => {
      const [condition, block] = [node.childForFieldName('condition'), node.childForFieldName('consequence')];
      const first =
        block?.type === 'block' ? block.namedChildren.find(({ type }) => type !== 'comment') : block;
      const line = node.startPosition.row + 1;
      if (!condition || !first || line < startLine || line > endLine) return [];
      return {
        line,
        lastLine: condition.endPosition.row + 1,
        offset: node.startIndex,
        consequence: { line: first.startPosition.row + 1, offset: first.startIndex },
        isLast: node.endPosition.row + 1 === endLine,
      };
    }),
  );
}

/** The code under test can write to these files, and a kill can cut a line short. */
function records<Schema extends z.ZodType>(schema: Schema, text: string): z.output<Schema>[] {
  return text.split('\n').flatMap((line) => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const int = z.int();
const codeRecord = z.tuple([z.literal('code'), z.string(), z.string(), int, z.array(int)]);
const stepRecord = z.tuple([z.literal('step'), z.string(), int, int, int, int]);

/** From the records of assets/audit/python/sitecustomize.py, with a form feed after each process's. */
export async function pythonCounts(
  log: string,
  text: string,
  placement: Placement,
): Promise<Counts | undefined> {
  const { startLine, endLine, name } = placement;
  const path = `${TREE}/${placement.file}`;
  const within = (line: number): boolean => startLine <= line && line <= endLine;
  const codes = records(codeRecord, log).filter(([, file]) => file === path);
  if (codes.length === 0) return undefined;
  const own = codes.find(([, , codeName, , lines]) => codeName === name && lines.some(within));
  if (!own) return { calls: 0, lines: {}, branches: [] };
  const inside = codes.filter((code) => code[3] === own[3] || (code[3] > startLine && within(code[3])));
  const steps = log.split('\f').flatMap((process) => {
    const latest = records(stepRecord, process).filter(
      ([, file, code]) => file === path && inside.some((one) => one[3] === code),
    );
    return [
      ...new Map(
        latest.map(([, , code, from, to, count]) => [`${code} ${from} ${to}`, { code, from, to, count }]),
      ).values(),
    ];
  });
  const taken = (matches: (step: (typeof steps)[number]) => boolean): number =>
    sum(steps.filter(matches).map(({ count }) => count));
  const calls = taken(({ code, from }) => code === own[3] && from === 0);
  const lines = inside.flatMap((code) => code[4]).filter(within);
  const branches = (await conditionsOf(text, placement)).map(({ line, lastLine, consequence, isLast }) => {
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

const v8Range = z.object({ startOffset: int, endOffset: int, count: z.number() });
const v8Record = z.object({
  result: z.array(z.object({ url: z.string(), functions: z.array(z.object({ ranges: z.array(v8Range) })) })),
});

/** From the files of NODE_V8_COVERAGE, one a line. Each holds what ran since the one before. */
export async function javascriptCounts(
  log: string,
  text: string,
  placement: Placement,
): Promise<Counts | undefined> {
  const url = pathToFileURL(`${TREE}/${placement.file}`).href;
  const scripts = records(v8Record, log).flatMap(({ result }) =>
    result.filter((script) => script.url === url),
  );
  if (scripts.length === 0) return undefined;
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const start = lineStarts[placement.startLine - 1] ?? 0;
  const end = lineStarts[placement.endLine] ?? text.length;
  // V8 leaves out a function that never ran when its parent did not either; only its own ranges may count.
  const ranges = scripts.map(({ functions }) =>
    functions
      .filter(
        ({ ranges: [whole] }) =>
          whole &&
          whole.endOffset - whole.startOffset < text.length &&
          whole.startOffset >= start &&
          whole.endOffset <= end,
      )
      .flatMap((one) => one.ranges),
  );
  const countAt = (offset: number): number =>
    sum(
      ranges.map(
        (all) =>
          all.findLast(({ startOffset, endOffset }) => startOffset <= offset && offset < endOffset)?.count ??
          0,
      ),
    );
  const outermost = Math.min(...ranges.flat().map(({ startOffset }) => startOffset));
  const calls = countAt(outermost);
  const lines = range(placement.startLine, placement.endLine).flatMap((line) => {
    const offset = lineStarts[line - 1] ?? 0;
    const code = text.slice(offset, lineStarts[line]).search(/[^\s})]/);
    return code < 0 ? [] : [[line, countAt(Math.max(offset + code, outermost))]];
  });
  const branches = (await conditionsOf(text, placement)).map(({ line, offset, consequence }) => {
    const yes = countAt(consequence.offset);
    return { line, true: yes, false: Math.max(0, countAt(offset) - yes) };
  });
  return { calls, lines: Object.fromEntries(lines), branches };
}

import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import { range } from '../../code/index.js';
import { jsonLines } from '../../host/index.js';
import { sum } from '../../stats/index.js';
import type { Counts, FunctionSpan } from '../measuring.js';
import { TREE } from '../sandbox-paths.js';
import { conditionsOf } from '../script-coverage.js';

const v8Range = z.object({ startOffset: z.int(), endOffset: z.int(), count: z.number() });
type Range = z.infer<typeof v8Range>;
const v8Record = z.object({
  result: z.array(z.object({ url: z.string(), functions: z.array(z.object({ ranges: z.array(v8Range) })) })),
});

/** From the files of NODE_V8_COVERAGE, one a line. Each holds what ran since the one before. */
export async function javascriptCounts(
  log: string,
  span: FunctionSpan,
  text: string,
): Promise<Counts | undefined> {
  const url = pathToFileURL(`${TREE}/${span.file}`).href;
  const scripts = jsonLines(v8Record, log).flatMap(({ result }) =>
    result.filter((script) => script.url === url),
  );
  if (scripts.length === 0) return undefined;
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const start = lineStarts[span.startLine - 1] ?? 0;
  const end = lineStarts[span.endLine] ?? text.length;
  // V8 leaves out a function that never ran when its parent did not either; only its own ranges may count.
  const isOwn = (whole?: Range): boolean =>
    !!whole &&
    whole.endOffset - whole.startOffset < text.length &&
    whole.startOffset >= start &&
    whole.endOffset <= end;
  const ranges = scripts.map(({ functions }) =>
    functions.flatMap((one) => (isOwn(one.ranges[0]) ? one.ranges : [])),
  );
  function countAt(offset: number): number {
    const covers = ({ startOffset, endOffset }: Range): boolean =>
      startOffset <= offset && offset < endOffset;
    return sum(ranges.map((all) => all.findLast(covers)?.count ?? 0));
  }
  const outermost = Math.min(...ranges.flat().map(({ startOffset }) => startOffset));
  const calls = countAt(outermost);
  const lines = range(span.startLine, span.endLine).flatMap((line) => {
    const offset = lineStarts[line - 1] ?? 0;
    const code = text.slice(offset, lineStarts[line]).search(/[^\s})]/);
    return code < 0 ? [] : [[line, countAt(Math.max(offset + code, outermost))]];
  });
  const branches = (await conditionsOf(text, span)).map(({ line, offset, consequence }) => {
    const yes = countAt(consequence.offset);
    return { line, true: yes, false: Math.max(0, countAt(offset) - yes) };
  });
  return { calls, lines: Object.fromEntries(lines), branches };
}

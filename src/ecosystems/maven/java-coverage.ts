import { posix } from 'node:path';
import { groupBy, sum } from '../../stats/index.js';
import type { Counts, FunctionSpan } from '../measuring.js';
import { conditionsOf } from '../script-coverage.js';

/** A counter of assets/ecosystems/maven/Probes.java. A `jump` that is not taken also counts as a `stay`. */
interface Probe {
  count: number;
  method: string;
  kind: string;
  line: number;
  /** The place of its instruction in the method, and of the one to which it leads. */
  at: number;
  target: number;
}

const MAY_JUMP = /[?<>!]|==|&&|\|\||\b(if|for|while)\b/;

export async function javaCounts(
  table: string,
  span: FunctionSpan,
  text: string,
): Promise<Counts | undefined> {
  const all = probesOf(table, span.file);
  if (all.length === 0) return undefined;
  const probes = all.filter(({ line }) => span.startLine <= line && line <= span.endLine);
  const isConstructor = new RegExp(String.raw`\b(class|enum|record)\s+${span.name}\b`).test(text);
  const prefix = `${isConstructor ? '<init>' : span.name}(`;
  // A method of the same name in an inner class begins further down.
  const [entry] = probes
    .filter(({ kind, method }) => kind === 'call' && method.startsWith(prefix))
    .sort((a, b) => a.line - b.line);
  const starts = groupBy(
    probes.filter(({ kind }) => kind === 'line'),
    ({ line }) => line,
  );
  // A call that spans lines comes back to its first, which is no second visit.
  const lines = [...starts].map(([line, ones]) => [line, Math.max(...ones.map(({ count }) => count))]);
  const branches = (await conditionsOf(text, span)).flatMap(({ line, lastLine, consequence }) => {
    const restOfLine =
      consequence.line > lastLine ? '' : (text.slice(consequence.offset).split('\n')[0] ?? '');
    // Bytecode knows only lines, so jumps in a body on the condition's own line would pass for the condition's.
    if (MAY_JUMP.test(restOfLine.replace(/"(\\.|[^"\\])*"/g, ''))) return [];
    const outcome = outcomeOf(probes.filter((probe) => line <= probe.line && probe.line <= lastLine));
    return outcome ? { line, ...outcome } : [];
  });
  return { calls: entry?.count ?? 0, lines: Object.fromEntries(lines), branches };
}

/** javac ends a condition with a jump that is taken when it is false. Earlier jumps lead to one of that jump's two ends. */
function outcomeOf(probes: Probe[]): { true: number; false: number } | undefined {
  const jumps = probes.flatMap((jump, index) => {
    const stay = probes[index + 1];
    const isOwn = jump.kind === 'jump' && !jump.method.startsWith('lambda$');
    return jump.kind === 'jump' && stay ? { jump, stay, isOwn } : [];
  });
  const last = jumps.findLast(({ isOwn }) => isOwn) ?? jumps.at(-1);
  if (!last) return undefined;
  const takenTo = (target: number): number =>
    sum(
      jumps
        .filter(({ jump }) => jump.method === last.jump.method && jump.target === target)
        .map(({ jump, stay }) => jump.count - stay.count),
    );
  return { true: last.stay.count + takenTo(last.stay.target), false: takenTo(last.jump.target) };
}

/** One file's probes, summed over the processes and class loaders that had it. */
function probesOf(table: string, file: string): Probe[] {
  const rows = table
    .split('\n')
    .map((row) => row.split('\t'))
    .filter(([, source]) => source !== undefined && posix.join('/', file).endsWith(source));
  return [...groupBy(rows, (row) => row.slice(1).join()).values()].map((same) => {
    const [, , method = '', kind = '', line, at, target] = same[0] ?? [];
    const count = sum(same.map(([hits]) => Number(hits)));
    return { count, method, kind, line: Number(line), at: Number(at), target: Number(target) };
  });
}

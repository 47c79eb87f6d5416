import { moduleOf, withoutComments } from '../../code/index.js';
import { type BoundFunction, lineOf, type Side } from '../model/binding.js';
import type { ComposedTree } from '../source/compose-tree.js';

const CALL = /^(std::)?[\w$.:>-]+\s*(\(.*\)|<<.*);?$/s;
const STRING = /"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|`[^`]*`/g;
const PRINTER = String.raw`f?printf?|f?puts|perror|(std::)?c(out|err|log)|(sys|process)\.std(out|err)\.write`;
const LOGGER = String.raw`[\w.]*(console|log|logger|logging|warnings)\.\w+|(\w+_)?log`;
const MESSAGE = new RegExp(String.raw`^\s*(${PRINTER}|${LOGGER})\s*(\(|<<)`, 'i');
const MOST_LINES_OF_A_CALL = 20;

/** A file's lines, and the same lines without their comments. */
interface Lines {
  lines: string[];
  code: string[];
}

/** The lines of one version of a function that hold logging which the fix added, changed or removed. */
export function changedLogging(bound: BoundFunction, side: Side): number[] {
  const logging = bound.changes
    .filter(({ kind }) => kind === 'logging')
    .flatMap((change) => change[`${side}_lines`]);
  return [...new Set([...logging, ...(side === 'fixed' ? newMessages(bound) : [])])];
}

/** Messages that are no plain logging, such as a `printf`. One that replaces another may be the repair itself. */
function newMessages(bound: BoundFunction): number[] {
  const prints = (side: Side, line: number): boolean => MESSAGE.test(lineOf(bound[side], line) ?? '');
  const replacesOne = bound.changes.some((change) =>
    change.vulnerable_lines.some((line) => prints('vulnerable', line)),
  );
  return replacesOne ? [] : bound.changed_lines.fixed.filter((line) => prints('fixed', line));
}

/** The tree without that logging. Every other line keeps its number. */
export async function withoutChangedLogging(
  tree: ComposedTree,
  functions: BoundFunction[],
): Promise<ComposedTree> {
  const files = new Map(tree.files);
  for (const { id, version, file, shift } of tree.placements) {
    const bound = functions.find((one) => one.id === id);
    const source = files.get(file);
    if (!bound || !source) continue;
    // Latin-1 carries any bytes through unchanged.
    const text = source.content.toString('latin1');
    const lines = text.split('\n');
    const code = (await withoutComments(file, text)).split('\n');
    const logging = changedLogging(bound, version).map((line) => line - shift - 1);
    for (const index of logging) mute({ lines, code }, index, moduleOf(file)?.inert?.emptyStatement ?? ';');
    files.set(file, { ...source, content: Buffer.from(lines.join('\n'), 'latin1') });
  }
  return { ...tree, files };
}

/** Replaces the call that begins at `first`. Where it shares its line with other code, only its words go. */
function mute({ lines, code }: Lines, first: number, emptyStatement: string): void {
  const line = lines[first] ?? '';
  const last = endOfLoneCall(code, first);
  if (last === undefined) {
    lines[first] = line.replace(/(?<=[\w$]\s*\(\s*(std\w+,\s*)?["'`])[\w ]+/g, '');
    return;
  }
  lines.fill('', first, last + 1);
  code.fill('', first, last + 1);
  lines[first] = `${/^\s*/.exec(line)?.[0]}${emptyStatement}`;
}

function endOfLoneCall(lines: string[], first: number): number | undefined {
  let code = '';
  for (const [offset, line] of lines.slice(first, first + MOST_LINES_OF_A_CALL).entries()) {
    code += line.replace(STRING, '""').trim();
    if (code.split('(').length > code.split(')').length) continue;
    const alone = CALL.test(code) && !/;./.test(code) && !/^(if|elif|while|for|return)\b/.test(code);
    return alone ? first + offset : undefined;
  }
  return undefined;
}

import { TREE } from '../../ecosystems/index.js';
import { type Binding, type BoundFunction, isChanged, isInert } from '../model/binding.js';
import type { ComposedTree } from '../source/compose-tree.js';

/** The numbers of `enum zone` in channel.h. */
const ZONE = { function: 2, line: 3 };
const MAX_WORDS = 200;
const LITERAL = /"((?:\\.|[^"\\])*)"|'(\\?.)'|\b(0x[\da-f]+|[1-9]\d*)[ul]*\b/gi;

/** The functions that a search aims at: those with a label, and those whose change may be the repair. */
export function aimedAt({ functions, labels }: Binding): BoundFunction[] {
  return functions.filter(
    (bound) =>
      labels.some(({ function_id }) => function_id === bound.id) ||
      (isChanged(bound) && !bound.changes.every(isInert)),
  );
}

/** Where those functions and their changed lines stand in a tree, in the form that probe.c reads. */
export function spansOf(binding: Binding, { placements }: ComposedTree): string {
  const spans = aimedAt(binding).flatMap((bound, number) =>
    placements
      .filter(({ id }) => id === bound.id)
      .flatMap(({ file, version, startLine, endLine, shift }) => {
        const span = (zone: number, first: number, last: number): string =>
          `${zone} ${number} ${first} ${last} ${TREE}/${file}\n`;
        const lines = bound.changed_lines[version].map((line) => line - shift);
        return [span(ZONE.function, startLine, endLine), ...lines.map((line) => span(ZONE.line, line, line))];
      }),
  );
  return spans.join('');
}

/** The strings and numbers in those functions, as a dictionary for libFuzzer. */
export function dictionaryOf(binding: Binding): string {
  const text = aimedAt(binding)
    .flatMap(({ fixed, vulnerable }) => [fixed?.text, vulnerable.text])
    .join('\n');
  const words = [...text.matchAll(LITERAL)].flatMap(([, string, character, number]) => {
    if (number !== undefined) return encodingsOf(Number(number));
    return Buffer.from(unescaped(string ?? character ?? ''));
  });
  const entries = [Buffer.from([0]), ...words]
    .filter(({ length }) => length > 0 && length <= 24)
    .map((word) => `"${word.toString('hex').replace(/../g, '\\x$&')}"\n`);
  return [...new Set(entries)].slice(0, MAX_WORDS).join('');
}

function encodingsOf(value: number): Buffer[] {
  const width = [1, 2, 4].find((bytes) => value < 2 ** (8 * bytes));
  if (width === undefined) return [];
  const little = Buffer.alloc(width);
  little.writeUIntLE(value, 0, width);
  return [little, Buffer.from(little).reverse(), Buffer.from(String(value))];
}

function unescaped(literal: string): string {
  const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '\0' };
  return literal.replace(/\\(.)/g, (_, letter: string) => escapes[letter] ?? letter);
}

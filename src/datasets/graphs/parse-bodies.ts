import { withoutCComments } from '../../code/index.js';
import type { Joern } from './joern.js';
import type { ParsedFunction } from './parsed-function.js';

interface Reading {
  extension: 'c' | 'cpp';
  text: string;
}

/** The cost of data flow grows with the square of a function's length. */
const MAX_BODY_CHARACTERS = 200_000;
const DIRECTIVE = /^[^\S\n]*(?:#|%:|\?\?=)[^\S\n]*(\w*)(?:.*\\\n)*.*/gm;
const SWITCHED_OFF = /if\s+0\s*$/;
const LOOKS_LIKE_CPP = /::|\bnullptr\b|\bthis->|\bnew \w|\w& \w|_cast</;

/** The function in each body, or undefined. A body is tried in each of its readings until one parses cleanly. */
export async function parseBodies(
  joern: Joern,
  bodies: readonly string[],
): Promise<(ParsedFunction | undefined)[]> {
  const best: (ParsedFunction | undefined)[] = bodies.map(() => undefined);
  let open = bodies.map((body, index) => ({ index, readings: readingsOf(body) }));
  for (let round = 0; open.length > 0; round++) {
    const files = new Map<string, { index: number; text: string }>(
      open.flatMap(({ index, readings: { [round]: reading } }) =>
        reading ? [[`${index}.${reading.extension}`, { index, text: reading.text }] as const] : [],
      ),
    );
    for (const found of await joern.parse([...files].map(([name, { text }]) => [name, text]))) {
      const file = files.get(found.file);
      if (file && startsInHeader(found, file.text) && knownNodes(found) > knownNodes(best[file.index]))
        best[file.index] = found;
    }
    open = open.filter(({ index, readings }) => round + 1 < readings.length && !isClean(best[index]));
  }
  return best;
}

/** A dataset does not say which language a body is in, and has none of the macros that its header may use. */
function readingsOf(body: string): Reading[] {
  if (body.length > MAX_BODY_CHARACTERS) return [];
  const text = withoutCComments(body.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')).replace(
    DIRECTIVE,
    plainDirective,
  );
  const brace = text.indexOf('{');
  if (brace < 0) return [];
  const [likely, other] = LOOKS_LIKE_CPP.test(text) ? (['cpp', 'c'] as const) : (['c', 'cpp'] as const);
  return [
    { extension: likely, text },
    { extension: other, text },
    { extension: likely, text: `void function() ${text.slice(brace)}` },
  ];
}

/**
 * A body is untrusted: `#include` would read this machine's files, and `#define` can expand without bound.
 * No macro is known, so every condition but `0` counts as true. Otherwise all code under `#ifdef` would be lost.
 */
function plainDirective(line: string, name: string): string {
  const condition = SWITCHED_OFF.test(line) ? 0 : 1;
  if (['if', 'ifdef', 'ifndef'].includes(name)) return `#if ${condition}`;
  if (name === 'elif') return `#elif ${condition}`;
  return ['else', 'endif'].includes(name) ? `#${name}` : '';
}

/** After a header that it cannot read, the parser may take a macro's loop for a function. */
function startsInHeader({ nodes }: ParsedFunction, text: string): boolean {
  return (nodes[0]?.line ?? 0) <= text.slice(0, text.indexOf('{')).split('\n').length;
}

function knownNodes(parsed: ParsedFunction | undefined): number {
  return parsed?.nodes.filter(({ kind }) => kind !== 'UNKNOWN').length ?? 0;
}

/** Read as C, a constructor with initializers has no unknown node, but only the edge from its entry to its exit. */
function isClean(parsed: ParsedFunction | undefined): boolean {
  return knownNodes(parsed) === parsed?.nodes.length && parsed.control.length > 1;
}

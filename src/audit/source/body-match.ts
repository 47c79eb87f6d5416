import { moduleOf, withoutComments } from '../../code/index.js';
import type { BodyMatch } from '../../formats/index.js';
import { isSubsequence } from './inert-edits.js';

async function codeLines(path: string, text: string): Promise<string[]> {
  const lines = (await withoutComments(path, text)).split('\n').filter((line) => line.trim() !== '');
  const squeezed = lines.map((line) => line.replace(/\s+/g, ''));
  if (!moduleOf(path)?.indented) return squeezed;
  // Where indentation makes blocks, a line's depth in the body is part of it, whatever the width of one step.
  const head = lines.findIndex((line) => /^\s*(async\s+)?def\b/.test(line));
  const indents = lines.map((line, at) => (at <= head ? -1 : line.search(/\S/)));
  const steps = [...new Set(indents)].sort((a, b) => a - b);
  return squeezed.map((line, at) => ' '.repeat(steps.indexOf(indents[at] ?? -1)) + line);
}

/** How a dataset's text of a function differs from upstream's. */
export async function matchBody(path: string, body: string, upstream: string): Promise<BodyMatch> {
  const plain = (text: string): string => text.replaceAll('\r\n', '\n').trim();
  if (plain(body) === plain(upstream)) return 'identical';
  const [ours, theirs] = [await codeLines(path, body), await codeLines(path, upstream)];
  // Datasets often begin at the name, when the return type or a decorator has a line of its own.
  const nameAt = theirs.findIndex((line) => line.includes('(') && !line.startsWith('@'));
  const fromName = theirs.slice(Math.max(0, nameAt));
  if ([theirs, fromName].some((lines) => lines.join('') === ours.join(''))) return 'cosmetic';
  const cut = ours.length > 0 && (isSubsequence(ours, theirs) || theirs.join('').includes(ours.join('')));
  return cut ? 'truncated' : 'different';
}

/** The share of the body's lines that upstream's function has too. */
export async function bodyOverlap(path: string, body: string, upstream: string): Promise<number> {
  const theirs = new Set(await codeLines(path, upstream));
  const ours = (await codeLines(path, body)).filter((line) => /\w/.test(line));
  return ours.filter((line) => theirs.has(line)).length / Math.max(1, ours.length);
}

import { inlineTests, withTestsOf } from '../../code/index.js';
import { textOf } from './changed-lines.js';
import type { Changes } from './changes.js';

/** Changes to the source with changes to the tests laid over them. A file that holds both keeps its own source. */
export function withTests(source: Changes, tests: Changes): Changes {
  const merged = new Map([...source, ...tests]);
  for (const [path, entry] of tests) {
    const own = source.get(path);
    if (!own || !entry || [own, entry].every((one) => inlineTests(path, textOf(one)).length === 0)) continue;
    merged.set(path, { ...own, content: Buffer.from(withInlineTests(path, textOf(own), textOf(entry))) });
  }
  return merged;
}

/** `text` with the inline tests of `other`, a version of the same file. They stay in place where they can. */
export function withInlineTests(path: string, text: string, other: string): string {
  const outermost = (source: string): { start: number; end: number }[] =>
    inlineTests(path, source).filter(({ nested }) => !nested);
  const [own, wanted] = [outermost(text), outermost(other)];
  if (own.length !== wanted.length) return withTestsOf(path, text, other);
  return own.reduceRight(
    (rest, { start, end }, at) =>
      rest.slice(0, start) + other.slice(wanted[at]?.start, wanted[at]?.end) + rest.slice(end),
    text,
  );
}

import { moduleOf } from './language.js';
import type { InlineTest } from './languages/language-module.js';

/** The test code within a source file, in a language that keeps the two together. */
export function inlineTests(path: string, text: string): InlineTest[] {
  return moduleOf(path)?.inlineTests?.(text) ?? [];
}

export function isInlineTest(path: string, text: string, offset: number): boolean {
  return inlineTests(path, text).some(({ start, end }) => start <= offset && offset < end);
}

/** `text` with the tests of `other`, a version of the same file. Every line of its own source keeps its number. */
export function withTestsOf(path: string, text: string, other: string): string {
  const testsIn = (source: string): (InlineTest & { code: string })[] =>
    inlineTests(path, source)
      .filter(({ nested }) => !nested)
      .map((test) => ({ ...test, code: source.slice(test.start, test.end) }));
  const [own, wanted] = [testsIn(text), testsIn(other)];
  const without = (tests: typeof own, others: typeof own): typeof own =>
    tests.filter(({ code }) => !others.some((one) => one.code === code));
  const kept = without(own, wanted).reduceRight(
    (rest, { start, end, code }) => rest.slice(0, start) + code.replace(/[^\n]/g, '') + rest.slice(end),
    text,
  );
  return [kept, ...without(wanted, own).map(({ code }) => `${code}\n`)].join('\n');
}

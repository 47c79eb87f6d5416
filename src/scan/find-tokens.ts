import { rules } from '@secretlint/secretlint-rule-preset-recommend';

/** From `start` up to, and without, `end`. */
export interface Span {
  start: number;
  end: number;
}

interface RuleReport {
  message: Record<string, unknown> | undefined;
  range: [number, number];
}

/** The part of secretlint's interface that its rules for text use. */
interface Scanner {
  create(context: object, options: object): { file(source: object): void };
}

const SCANNERS = rules.filter(({ meta }) => !meta.id.endsWith('filter-comments')) as unknown as Scanner[];

/**
 * What secretlint's recommended rules find. They are called without its engine, which obeys
 * `secretlint-disable` comments and keeps timing marks of every file that it has read.
 */
export function findTokens(path: string, text: string): Span[] {
  const spans: Span[] = [];
  const context = {
    createTranslator: () => (_id: string, values: unknown) => values,
    report({ message = {}, range: [start, end] }: RuleReport): void {
      // Some rules' ranges start at the setting's name and so end too early. The quoted value is exact.
      const ends = Object.values(message).flatMap((value) => {
        const at = text.slice(start, end + String(value).length + 100).indexOf(String(value));
        return at < 0 ? [] : [start + at + String(value).length];
      });
      spans.push({ start, end: Math.max(end, ...ends) });
    },
  };
  for (const scanner of SCANNERS)
    scanner.create(context, { enableIDScanRule: true }).file({ content: text, filePath: path, ext: '' });
  return spans;
}

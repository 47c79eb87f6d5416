import { fillTemplate } from '../../host/index.js';
import { markdownTable } from '../markdown.js';
import type { Release } from './release-format.js';

/** The release's README, with the front matter by which Hugging Face finds the splits. */
export function datasetCard({
  options,
  files,
  merged,
  changes,
  input_rows,
  other_inputs,
  warnings,
}: Release): string {
  return fillTemplate('datasets/card.template', {
    rows: String(merged.rows),
    vulnerable: String(merged.vulnerable),
    pairs: String(merged.pairs),
    input_rows: String(input_rows),
    majority: `${((100 * Math.max(merged.vulnerable, merged.rows - merged.vulnerable)) / (merged.rows || 1)).toFixed(2)}%`,
    splits: markdownTable([
      ['Split', 'Rows', 'Vulnerable'],
      ...merged.splits.map(({ split, rows, vulnerable }) => [split, rows, vulnerable]),
    ]),
    label_sources: markdownTable([['Label source', 'Rows'], ...Object.entries(merged.label_sources)]),
    files: markdownTable([
      ['File', 'Format', 'Rows before', 'after', 'Vulnerable before', 'after'],
      ...files.map(({ output, format, before, after }) => [
        output,
        format,
        before.rows,
        after.rows,
        before.vulnerable,
        after.vulnerable,
      ]),
    ]),
    changes: markdownTable([['Change', 'Rows'], ...Object.entries(changes)]),
    inputs: markdownTable([
      ['Input', 'SHA-256'],
      ...[...files, ...other_inputs].map(({ input, input_sha256 }) => [input, input_sha256]),
    ]),
    options: markdownTable([
      ['Option', 'Value'],
      ...Object.entries(options).map(([name, value]) => [name, String(value ?? 'none')]),
    ]),
    warnings: warnings.map((warning) => `- ${warning}\n`).join(''),
  });
}

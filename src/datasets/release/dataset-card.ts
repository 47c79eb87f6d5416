import { fillTemplate } from '../../host/index.js';
import { type Cell, formatNumber, markdownTable, plainGrid } from '../../tables/index.js';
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
  const table = (titles: string[], rows: Cell[][]): string => markdownTable(plainGrid(titles, rows));
  const largerClass = Math.max(merged.vulnerable, merged.rows - merged.vulnerable);
  return fillTemplate('datasets/card.template', {
    rows: String(merged.rows),
    vulnerable: String(merged.vulnerable),
    pairs: String(merged.pairs),
    input_rows: String(input_rows),
    majority: formatNumber(largerClass / (merged.rows || 1), 'share'),
    splits: table(
      ['Split', 'Rows', 'Vulnerable'],
      merged.splits.map(({ split, rows, vulnerable }) => [split, rows, vulnerable]),
    ),
    label_sources: table(['Label source', 'Rows'], Object.entries(merged.label_sources)),
    files: table(
      ['File', 'Format', 'Rows before', 'after', 'Vulnerable before', 'after'],
      files.map(({ output, format, before, after }) => [
        output,
        format,
        before.rows,
        after.rows,
        before.vulnerable,
        after.vulnerable,
      ]),
    ),
    changes: table(['Change', 'Rows'], Object.entries(changes)),
    inputs: table(
      ['Input', 'SHA-256'],
      [...files, ...other_inputs].map(({ input, input_sha256 }) => [input, input_sha256]),
    ),
    options: table(
      ['Option', 'Value'],
      Object.entries(options).map(([name, value]) => [name, String(value ?? 'none')]),
    ),
    warnings: warnings.map((warning) => `- ${warning}\n`).join(''),
  });
}

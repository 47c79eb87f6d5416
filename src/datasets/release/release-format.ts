import { z } from 'zod';
import { formatField, RELEASE_FORMAT } from '../../formats/index.js';
import { SPLITS } from '../corpus/cell-values.js';

export const RELEASE_FILE = 'release.json';
export const LEDGER_FILE = 'rows.jsonl';
export const CHECKSUMS_FILE = 'SHA256SUMS';

const format = formatField(RELEASE_FORMAT);
const label = z.literal([0, 1]);
const size = z.object({ rows: z.int(), vulnerable: z.int() });

/** `release.json`, which is also what `dataset correct --json` prints. */
export const releaseSchema = z.object({
  format,
  options: z.object({
    seed: z.int(),
    keep_together: z.enum(['commit', 'project']).nullable(),
    keep_unaudited: z.boolean(),
    keep_duplicates: z.boolean(),
    add_fixed: z.boolean(),
  }),
  /** The rows of all files. `changes` adds up to it. */
  input_rows: z.int(),
  changes: z.record(z.string(), z.int()),
  files: z.array(
    z.object({
      input: z.string(),
      input_sha256: z.string(),
      dataset: z.string(),
      format: z.string(),
      output: z.string(),
      before: size,
      after: size,
    }),
  ),
  /** The outcomes, reviews and label changes that were applied, and any side files. */
  other_inputs: z.array(z.object({ input: z.string(), input_sha256: z.string() })),
  merged: size.extend({
    pairs: z.int(),
    label_sources: z.record(z.string(), z.int()),
    splits: z.array(size.extend({ split: z.enum(SPLITS) })),
  }),
  warnings: z.array(z.string()),
});
export type Release = z.infer<typeof releaseSchema>;

/** A line of `rows.jsonl`. There is one for each row of each input file. */
export const ledgerRowSchema = z.object({
  format,
  /** The corrected file, and the row's 0-based position in the original. */
  file: z.string(),
  position: z.int(),
  dataset: z.string(),
  id: z.string(),
  sha256: z.string(),
  released: label,
  /** Null if the row is removed. */
  corrected: label.nullable(),
  change: z.string(),
  split: z.enum(SPLITS),
  /** The id under which this body is in the merged dataset. */
  merged_as: z.string().nullable(),
});
export type LedgerRow = z.infer<typeof ledgerRowSchema>;

/** Marks a line of a paired file whose own label stands, but whose partner's does not. */
export const BROKEN_PAIR = 'removed_broken_pair';

import { z } from 'zod';
import { formatField, REVIEW_FORMAT } from '../../formats/index.js';
import { DECISIONS } from '../outcomes/outcome.js';

export const KEY_FILE = 'key.json';
/** The only folder that reviewers may see. */
export const BLIND_DIR = 'blind';
export const REVIEWER_SHEETS = ['reviewer-1.csv', 'reviewer-2.csv'] as const;
export const CONSENSUS_SHEET = 'consensus.csv';

const dataset = z.string().nullable();
const outcome = z.enum(DECISIONS);

/** `key.json`: which instance and decision is behind each packet. */
export const reviewKeySchema = z.object({
  format: formatField(REVIEW_FORMAT),
  seed: z.int(),
  groups: z.array(z.object({ dataset, outcome, population: z.int(), sampled: z.int() })),
  packets: z.array(z.object({ packet: z.string(), dataset, id: z.string(), outcome })),
});
export type ReviewKey = z.infer<typeof reviewKeySchema>;

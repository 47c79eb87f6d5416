import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { assertReplaceable, parseJson, readText, sheetOutput } from '../../host/index.js';
import { type Agreement, cohensKappa, wilsonInterval } from '../../stats/index.js';
import { parseWord, shown } from '../corpus/cell-values.js';
import { type Decision, REVIEW_VERDICTS, type ReviewVerdict } from '../outcomes/outcome.js';
import { VERDICTS_FILE } from '../outcomes/read-outcomes.js';
import { BadRow } from '../tables/bad-rows.js';
import { type Database, withDatabase } from '../tables/database.js';
import { readSheet, writeRecords } from '../tables/sheet.js';
import {
  BLIND_DIR,
  CONSENSUS_SHEET,
  KEY_FILE,
  REVIEWER_SHEETS,
  type ReviewKey,
  reviewKeySchema,
} from './review-key.js';

export type Assessment = Decision | 'insufficient';

/** A cell group of the paper's Table 3(b). The intervals are Wilson's, at 95%. */
export type VerdictRates = { n: number } & Record<
  ReviewVerdict,
  { count: number; rate: number; interval: [number, number] }
>;

export interface ReviewScore {
  complete: boolean;
  /** Packets that a reviewer has not assessed, or on which the two differ and no consensus is recorded. */
  pending: { packet: string; first: Assessment | null; second: Assessment | null }[];
  /** Between the two reviewers, before their discussion. */
  reviewers: Agreement;
  /** Empty until the review is complete, since rates would give decisions away. */
  groups: (VerdictRates & { dataset: string | null; outcome: Decision })[];
  /** The samples of all datasets together. */
  pooled: (VerdictRates & { outcome: Decision })[];
}

const VERDICT_COLUMNS = [
  'dataset',
  'id',
  'outcome',
  'verdict',
  'consensus',
  'reviewer_1',
  'reviewer_2',
  'packet',
] as const;

const ASSESSMENT_WORDS: Record<string, Assessment> = {
  confirmed: 'confirmed',
  label_correction: 'label_correction',
  insufficient: 'insufficient',
  insufficient_evidence: 'insufficient',
  undecided: 'insufficient',
};

/** Section 3.2: the reviewers' own judgment is compared with the agent's decision only afterwards. */
function verdictOf(decision: Decision, consensus: Assessment): ReviewVerdict {
  if (consensus === 'insufficient') return 'insufficient';
  return consensus === decision ? 'supported' : 'contradicted';
}

/** Reads the three sheets back. A complete review gets its `verdicts.csv`, which `dataset correct` takes. */
export async function scoreReview(dir: string): Promise<ReviewScore> {
  const key = parseJson(reviewKeySchema, await readText(join(dir, KEY_FILE)), join(dir, KEY_FILE));
  await assertReplaceable(join(dir, VERDICTS_FILE), sheetOutput('a list of verdicts', VERDICT_COLUMNS));
  const [firsts, seconds, agreed] = await withDatabase({}, async (database) => [
    await readAssessments(database, join(dir, BLIND_DIR, REVIEWER_SHEETS[0]), key),
    await readAssessments(database, join(dir, BLIND_DIR, REVIEWER_SHEETS[1]), key),
    await readAssessments(database, join(dir, BLIND_DIR, CONSENSUS_SHEET), key),
  ]);
  const packets = key.packets.map((entry) => {
    const [first = null, second = null] = [firsts.get(entry.packet), seconds.get(entry.packet)];
    const consensus = first && second && (agreed.get(entry.packet) ?? (first === second ? first : null));
    return { ...entry, first, second, consensus, verdict: consensus && verdictOf(entry.outcome, consensus) };
  });
  const reviewers = cohensKappa(
    packets.flatMap(({ first, second }) => (first && second ? [[first, second] as const] : [])),
  );
  const pending = packets
    .filter(({ verdict }) => !verdict)
    .map(({ packet, first, second }) => ({ packet, first, second }));
  if (pending.length > 0) {
    await rm(join(dir, VERDICTS_FILE), { force: true });
    return { complete: false, pending, reviewers, groups: [], pooled: [] };
  }

  const records = packets.map((row) => ({ ...row, reviewer_1: row.first, reviewer_2: row.second }));
  await writeRecords(join(dir, VERDICTS_FILE), VERDICT_COLUMNS, records);
  return {
    complete: true,
    pending,
    reviewers,
    groups: key.groups.map(({ dataset, outcome }) => ({
      dataset,
      outcome,
      ...ratesOf(packets.filter((packet) => packet.dataset === dataset && packet.outcome === outcome)),
    })),
    pooled: [...new Set(key.groups.map(({ outcome }) => outcome))].map((outcome) => ({
      outcome,
      ...ratesOf(packets.filter((packet) => packet.outcome === outcome)),
    })),
  };
}

function ratesOf(packets: readonly { verdict: ReviewVerdict | null }[]): VerdictRates {
  const n = packets.length;
  const rates = REVIEW_VERDICTS.map((verdict) => {
    const count = packets.filter((packet) => packet.verdict === verdict).length;
    return [verdict, { count, rate: count / n, interval: wilsonInterval(count, n) }];
  });
  return { n, ...Object.fromEntries(rates) };
}

async function readAssessments(
  database: Database,
  path: string,
  { packets }: ReviewKey,
): Promise<Map<string, Assessment>> {
  const known = new Set(packets.map(({ packet }) => packet));
  const assessments = new Map<string, Assessment>();
  const columns = { required: { packet: ['packet'], assessment: ['assessment'] } };
  await readSheet(database, path, columns, (cells) => {
    const packet = cells.packet?.toUpperCase() ?? '';
    if (!known.has(packet)) throw new BadRow(`this review has no packet ${shown(packet)}`);
    if (cells.assessment === undefined) return;
    const assessment = parseWord('assessment', cells.assessment, ASSESSMENT_WORDS);
    if ((assessments.get(packet) ?? assessment) !== assessment)
      throw new BadRow(`${packet} already has another assessment`);
    assessments.set(packet, assessment);
  });
  return assessments;
}

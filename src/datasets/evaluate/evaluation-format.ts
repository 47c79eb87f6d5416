import { join } from 'node:path';
import { z } from 'zod';
import { EVALUATION_FORMAT, formatField } from '../../formats/index.js';
import { parseJson, readText } from '../../host/index.js';
import { EVALUATION_FILE } from './evaluation-file.js';

/** Training labels / test labels: original, corrected, or corrected without the relabelled rows. */
export const SETTINGS = ['O/O', 'O/C', 'C/C', 'O/E', 'C/E'] as const;
export type Setting = (typeof SETTINGS)[number];

export const METRICS = ['accuracy', 'precision', 'recall', 'f1', 'mcc', 'auroc', 'pair_accuracy'] as const;
export type Metric = (typeof METRICS)[number];

const setting = z.enum(SETTINGS);

const estimate = z.object({
  /** The mean over seeds. Null where it is not defined: AUROC with one class, pair accuracy without pairs. */
  value: z.number().nullable(),
  /** 95%, from resampling the test set's commits. All figures of an evaluation share the resamples. */
  interval: z.tuple([z.number(), z.number()]).nullable(),
  /** Between seeds. Null with one. */
  sd: z.number().nullable(),
});
export type MetricEstimate = z.infer<typeof estimate>;

const metrics = z.record(z.enum(METRICS), estimate);

const settingResult = z.object({
  setting,
  rows: z.int(),
  vulnerable: z.int(),
  metrics,
  runs: z.array(
    z.object({
      seed: z.int(),
      threshold: z.number(),
      confusion: z.object({ tp: z.int(), fp: z.int(), fn: z.int(), tn: z.int() }),
      /** PrimeVul's P-C, P-V, P-B and P-R, as counts. */
      pairs: z.object({
        correct: z.int(),
        both_vulnerable: z.int(),
        both_benign: z.int(),
        reversed: z.int(),
      }),
    }),
  ),
});

/** `evaluation.json`, which is also what `dataset evaluate --json` prints. */
export const evaluationSchema = z.object({
  format: formatField(EVALUATION_FORMAT),
  datasets: z.array(z.string()),
  /** Whose splits were used. */
  splits: z.enum(['original', 'release']),
  resamples: z.int(),
  /** O/C and O/E choose their thresholds on the corrected validation labels. */
  reselect_threshold: z.boolean(),
  /** Each test set, with what two trivial detectors get on it. */
  test_sets: z.array(
    z.object({
      labels: z.enum(['O', 'C', 'E']),
      rows: z.int(),
      vulnerable: z.int(),
      pairs: z.int(),
      always_vulnerable_f1: z.number(),
      majority_accuracy: z.number(),
    }),
  ),
  detectors: z.array(
    z.object({
      name: z.string(),
      spec: z.string(),
      threshold: z.union([z.literal('validation'), z.number()]),
      /** Test rows that lack a score in some run. They are left out of all of this detector's settings. */
      unscored: z.int(),
      settings: z.array(settingResult),
      /** `to` minus `from`. */
      changes: z.array(z.object({ from: setting, to: setting, metrics })),
    }),
  ),
  /** `second` minus `first`, for detectors that scored every test row. */
  comparisons: z.array(z.object({ first: z.string(), second: z.string(), setting, metrics })),
  warnings: z.array(z.string()),
});
export type Evaluation = z.infer<typeof evaluationSchema>;

/** Reads the folder that `dataset evaluate --out` wrote. */
export async function readEvaluation(dir: string): Promise<Evaluation> {
  const path = join(dir, EVALUATION_FILE);
  return parseJson(evaluationSchema, await readText(path), path);
}

// Writes schemas/ from the zod schemas of the built package. With --check, only compares.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { priceFileSchema } from '../dist/agents/index.js';
import * as audit from '../dist/audit/index.js';
import { caseLineSchema } from '../dist/cases/index.js';
import * as datasets from '../dist/datasets/index.js';
import { locateResultSchema } from '../dist/locate/index.js';
import * as repair from '../dist/repair/index.js';
import { manifestSchema, traceSchema, trialSchema } from '../dist/runs/index.js';
import { scanBaselineSchema } from '../dist/scan/index.js';

const SCHEMAS = {
  case: ['A line of a case file', caseLineSchema],
  prices: ['A price file', priceFileSchema],
  'scan-baseline': ['Accepted findings of scan', scanBaselineSchema],
  run: ['run.json of a run folder', manifestSchema],
  trace: ['traces/ID.json of a run folder', traceSchema],
  'locate-trial': ['trials/ID.json of a locate run', trialSchema(locateResultSchema)],
  'repair-trial': ['trials/ID.json of a repair run', trialSchema(repair.repairResultSchema)],
  'repair-grading': ["A repair trial's graded tests", repair.repairGradingSchema],
  'repair-task': ['meta.json of a repair task', repair.taskMetaSchema],
  'repair-strength': ['strength.json of a repair task', repair.strengthRecordSchema],
  'audit-trial': ['trials/ID.json of an audit', trialSchema(audit.auditTrack.resultSchema)],
  'audit-instance': ['A line of the input of audit run', audit.instanceLineSchema],
  'audit-plan': ['The plan of an experiment', audit.planSchema],
  'audit-outcome': ['A line of outcomes.jsonl', audit.outcomeLineSchema],
  'audit-release-index': ['release-index.json of audit pack', audit.releaseIndexSchema],
  'evidence-map': ['EVIDENCE_MAP.json of an evidence package', audit.evidenceMapSchema],
  'evidence-binding': ['binding.json of an evidence package', audit.storedBindingSchema],
  'evidence-attempt': ['attempt.json of an evidence package', audit.attemptSchema],
  'evidence-parts': ['source/parent.json of an evidence package', audit.partListSchema],
  'evidence-history': ['history.json of an evidence package', audit.historySchema],
  'evidence-verdict': ['verdict.json of an evidence package', audit.storedVerdictSchema],
  'evidence-witness': ['witness.json of an evidence package', audit.witnessSchema],
  'dataset-release': ['release.json of a corrected release', datasets.releaseSchema],
  'dataset-row': ['A line of rows.jsonl of a corrected release', datasets.ledgerRowSchema],
  'dataset-review-key': ['key.json of a blinded review', datasets.reviewKeySchema],
  'dataset-evaluation': ['evaluation.json of dataset evaluate', datasets.evaluationSchema],
};

const folder = new URL('../schemas/', import.meta.url);
mkdirSync(folder, { recursive: true });
for (const [name, [title, schema]] of Object.entries(SCHEMAS)) {
  const file = new URL(`${name}.schema.json`, folder);
  const text = `${JSON.stringify({ title, ...z.toJSONSchema(schema, { io: 'input' }) }, null, 2)}\n`;
  if (!process.argv.includes('--check')) writeFileSync(file, text);
  else if (readFileSync(file, 'utf8') !== text) {
    console.error(`schemas/${name}.schema.json is out of date. Run \`npm run schemas\`.`);
    process.exitCode = 1;
  }
}

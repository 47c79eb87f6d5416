import { protocolFor } from '../../agents/index.js';
import {
  contestantOf,
  followRun,
  type Scoring,
  type TrackReport,
  whenChanged,
} from '../../track-module/index.js';
import { type AuditResult, auditTrack } from '../index.js';
import { summarizeAuditRun } from '../outcomes.js';
import { type AuditSource, auditChapters } from './audit-chapters.js';

const SCORING: Scoring<AuditResult> = {
  basis: ({ agent, source }) => ({
    protocol: protocolFor(agent, String(source.run.manifest.pins.protocol)),
    tasks: new Set(),
    answers: new Map(),
  }),
  measures: ({ result: { instances, project, refused } }) =>
    instances.map(({ dataset, instance, outcome }) => ({
      metric: 'decided_rate',
      task: `${dataset} ${instance}`,
      project,
      value: Number(!refused && (outcome === 'confirmed' || outcome === 'label_correction')),
    })),
  wasRefused: ({ refused }) => refused === true,
};

export const auditReport: TrackReport<AuditSource> = {
  follow: (folder) =>
    whenChanged(followRun(folder, auditTrack), async (source) => ({
      ...source,
      summary: await summarizeAuditRun(folder.dir, source.run),
    })),
  chapters: auditChapters,
  contestant: (source, choice) => contestantOf(source, choice, SCORING),
};

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { TrackModule } from '../track-module/index.js';
import type { AuditSource } from './report/audit-chapters.js';

export const auditModule: TrackModule<AuditSource> = {
  name: 'audit',
  markerFile: null,
  metrics: { decided_rate: 'Decided rate' },
  async summarize(dir, source) {
    const { summarizeAudit, formatAuditSummary } = await import('./outcomes.js');
    const document = source?.summary ?? (await summarizeAudit(dir));
    return { document, text: formatAuditSummary(document) };
  },
  loadReport: async () => (await import('./report/index.js')).auditReport,
  loadShipping: async () => (await import('./shipping.js')).auditShipping,
  upstream: null,
  explainNoResults(path) {
    if (existsSync(join(path, 'sessions')))
      return `${path} holds an audit that has no verdict yet. Run \`vulntrial audit decide\` on its session first.`;
    if (existsSync(join(path, 'record/binding.json')))
      return `${path} is one session of an audit. After \`vulntrial audit decide\`, name ${join(path, '../..')}.`;
    return undefined;
  },
};

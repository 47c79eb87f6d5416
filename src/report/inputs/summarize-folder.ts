import type { AuditSummary } from '../../audit/index.js';
import type { Evaluation } from '../../datasets/index.js';
import type { LocateSummary } from '../../locate/index.js';
import type { RepairSummary } from '../../repair/index.js';
import type { Folder } from './folders.js';

export interface FolderSummary {
  /** What the command that filled the folder printed with `--json`. */
  summary: LocateSummary | RepairSummary | AuditSummary | Evaluation;
  text: string;
}

/** Loads only the folder's own track, which keeps a plain `report DIR` quick. */
export async function summarizeFolder({ track, dir }: Folder): Promise<FolderSummary> {
  if (track === 'locate') {
    const { summarizeLocate, formatLocateSummary } = await import('../../locate/index.js');
    return described(await summarizeLocate(dir), formatLocateSummary);
  }
  if (track === 'repair') {
    const { summarizeRepair, formatRepairSummary } = await import('../../repair/index.js');
    return described(await summarizeRepair(dir), formatRepairSummary);
  }
  if (track === 'audit') {
    const { summarizeAudit, formatAuditSummary } = await import('../../audit/index.js');
    return described(await summarizeAudit(dir), formatAuditSummary);
  }
  const { readEvaluation, formatEvaluation } = await import('../../datasets/index.js');
  return described(await readEvaluation(dir), formatEvaluation);
}

function described<Summary extends FolderSummary['summary']>(
  summary: Summary,
  format: (summary: Summary) => string,
): FolderSummary {
  return { summary, text: format(summary) };
}

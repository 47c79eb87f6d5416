import type { Folder } from '../../document/index.js';
import type { ScoredTrial } from '../../runs/index.js';
import type { AuditResult } from '../index.js';

/** One label in one trial. */
export type ReportedInstance = AuditResult['instances'][number] &
  Pick<AuditResult, 'project' | 'fix_sha' | 'confined'> & { trial: string; agent: string; number: number };

export function instancesOf({ id, key, result }: ScoredTrial<AuditResult>): ReportedInstance[] {
  const { project, fix_sha, confined, instances } = result;
  const shared = { project, fix_sha, confined, trial: id, agent: key.agent };
  return instances.map((one, index) => ({ ...one, ...shared, number: index + 1 }));
}

export function instanceRoute(folder: Folder, { trial, number }: ReportedInstance): string {
  return `instance/${folder.slug}/${trial}/${number}`;
}

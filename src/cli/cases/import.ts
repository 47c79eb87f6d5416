import { importAdvisories } from '../../cases/index.js';
import { type CaseOutputFlags, writeCaseLines } from './write-lines.js';

export async function importCases(paths: string[], flags: CaseOutputFlags): Promise<void> {
  const { cases, skipped } = await importAdvisories(paths);
  const text = [
    ...skipped.map(({ id, reason, detail }) => `Skipped ${id}: ${reason}${detail ? ` (${detail})` : ''}`),
    ...cases
      .filter(({ cwe }) => cwe.length === 0)
      .map(({ id }) => `${id} names no known CWE. Add one to its "cwe" for locate.`),
    `${cases.length} imported, ${skipped.length} skipped.`,
  ].join('\n');
  await writeCaseLines(flags, cases, { document: { imported: cases.length, cases, skipped }, text });
}

import type { Case } from '../cases/index.js';

const NUMBERED_ID = /(?:CVE|GO|PYSEC|RUSTSEC|OSV|MAL)[-_]\d{4}[-_]\d+/;
const GITHUB_ID = /GHSA(?:[-_][a-z\d]{4}){3}/;
const ADVISORY_ID = new RegExp(`${NUMBERED_ID.source}|${GITHUB_ID.source}`, 'gi');

export function withoutAdvisoryIds(text: string): string {
  return text.replace(ADVISORY_ID, '[id]');
}

/**
 * The name by which a model could know a case's project. A case of zip files may have none, and a local
 * clone may be named after its advisory. Such a case is not asked, since a miss on it would mean nothing.
 */
export function projectName({ id, project }: Pick<Case, 'id' | 'project'>): string | undefined {
  const standsInForName = project === id && !/[/:]/.test(project);
  if (standsInForName) return undefined;
  const parts = project
    .split('/')
    .map((part) => part.replace(ADVISORY_ID, '').replace(/^[-_. ]+|[-_. ]+$/g, ''));
  if (project === withoutAdvisoryIds(project)) return project;
  return parts.at(-1) ? parts.filter(Boolean).join('/') : undefined;
}

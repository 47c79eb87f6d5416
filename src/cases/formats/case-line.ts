import { resolve } from 'node:path';
import { z } from 'zod';
import { cweVersion, findCwe, normalizeCweId } from '../../cwe/index.js';
import { InputError } from '../../errors/index.js';
import { parseWith } from '../../host/index.js';
import type { Case, ReleaseSource, Source } from '../case.js';
import { isRemote, localPath, repositoryName } from '../git/clone-location.js';
import { checkRelease } from '../snapshots/read-release.js';
import { day, hexHash, labelList, optional, revision, text, year } from './fields.js';

const oneOrMany = (value: unknown): unknown =>
  value === undefined || Array.isArray(value) ? value : [value];
const name = z.preprocess((value) => (typeof value === 'number' ? String(value) : value), text);

/** One line of a case file. Fields that it does not name are the user's own, and are passed over. */
export const caseLineSchema = z.object({
  id: name,
  cwe: z.preprocess(oneOrMany, z.array(name)),
  cwe_description: optional(z.preprocess(oneOrMany, z.array(text))),
  repo: optional(text),
  vulnerable_sha: optional(revision),
  fixed_sha: optional(revision),
  package: optional(
    z.object({ registry: text.toLowerCase().pipe(z.enum(['npm', 'pypi', 'go', 'cargo'])), name: text }),
  ),
  vulnerable_version: optional(text),
  fixed_version: optional(text),
  vulnerable_zip: optional(text),
  fixed_zip: optional(text),
  vulnerable_content_md5: optional(hexHash(32)),
  fixed_content_md5: optional(hexHash(32)),
  vulnerable_digest: optional(hexHash(64)),
  fixed_digest: optional(hexHash(64)),
  files: optional(labelList),
  audited_files: optional(labelList),
  audited_functions: optional(z.array(text.regex(/.::./, 'is not written as path::name'))),
  aliases: optional(z.array(text)),
  ecosystem: optional(text),
  severity: optional(text),
  year: optional(year),
  fix_date: optional(day),
});
export type CaseLine = z.infer<typeof caseLineSchema>;

/** `baseDir` is the case file's folder, from which its relative paths count. */
export function caseFromLine(value: unknown, origin: string, baseDir: string): Case {
  const line = parseWith(caseLineSchema, value, origin);
  try {
    const fixed = sourceOf(line, 'fixed', baseDir);
    return {
      id: line.id,
      aliases: line.aliases ?? [],
      project: projectOf(line, baseDir),
      cwe: [...new Set(line.cwe.map((id) => checkedCwe(id, line)))],
      cweText: line.cwe_description,
      files: line.files,
      auditedFiles: line.audited_files,
      auditedFunctions: line.audited_functions,
      ecosystem: line.ecosystem?.toLowerCase() ?? line.package?.registry,
      severity: line.severity?.toLowerCase(),
      year: line.year,
      fixDate: line.fix_date,
      vulnerable: sourceOf(line, 'vulnerable', baseDir),
      fixed,
      origin,
    };
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${origin}: ${error.message}`) : error;
  }
}

function checkedCwe(given: string, line: CaseLine): string {
  const id = normalizeCweId(given);
  if (id !== undefined && (findCwe(id) || line.cwe_description?.length)) return id;
  throw new InputError(
    `unknown CWE ${given}. For one newer than CWE ${cweVersion()}, add "cwe_description".`,
  );
}

function sourceOf(line: CaseLine, side: 'vulnerable' | 'fixed', baseDir: string): Source {
  const hashes = { contentMd5: line[`${side}_content_md5`], digest: line[`${side}_digest`] };
  const need = (field: 'repo' | 'fixed_sha' | `${typeof side}_${'version' | 'zip'}`): string => {
    const value = line[field];
    if (value === undefined) throw new InputError(`${field}: is missing`);
    return value;
  };
  if (line.fixed_zip ?? line.vulnerable_zip)
    return { type: 'zip', path: resolve(baseDir, need(`${side}_zip`)), ...hashes };
  if (line.package && line.fixed_sha === undefined) {
    const version = need(`${side}_version`);
    const release: ReleaseSource = { type: 'release', ...line.package, version, ...hashes };
    checkRelease(release);
    return release;
  }
  const repo = need('repo');
  const fix = need('fixed_sha');
  return {
    type: 'git',
    repo: isRemote(repo) ? repo : localPath(repo, baseDir),
    revision: side === 'fixed' ? fix : (line.vulnerable_sha ?? `${fix}^`),
    // VLoc's hash is taken over an export.
    ...(hashes.contentMd5 && { exported: true }),
    ...hashes,
  };
}

function projectOf(line: CaseLine, baseDir: string): string {
  if (line.repo === undefined)
    return line.package ? `${line.package.registry}:${line.package.name}` : line.id;
  const { owner, name } = repositoryName(isRemote(line.repo) ? line.repo : localPath(line.repo, baseDir));
  return `${owner}/${name}`.toLowerCase();
}

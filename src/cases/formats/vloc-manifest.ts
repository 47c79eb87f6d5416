import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CsvError, type Info, parse } from 'csv-parse/sync';
import { z } from 'zod';
import { normalizeCweId } from '../../cwe/index.js';
import { InputError } from '../../errors/index.js';
import { parseWith } from '../../host/index.js';
import type { Case, Source } from '../case.js';
import { hexHash, labelList, optional, revision, text, year } from './fields.js';

function jsonCell<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess((value, context) => {
    try {
      return typeof value === 'string' ? JSON.parse(value.trim() || '[]') : value;
    } catch {
      context.addIssue({ code: 'custom', message: 'is not a JSON array' });
      return z.NEVER;
    }
  }, schema);
}

const rowSchema = z.object({
  alpha_id: text.regex(/^\w[\w.-]*$/, 'is not the name of a folder'),
  repo_full_name: text.regex(/^[\w.-]+\/[\w.-]+$/, 'is not owner/name'),
  cwes: jsonCell(z.array(text)),
  cwe_description: optional(
    z.union([jsonCell(z.array(z.string().trim())), text.transform((plain) => [plain])]),
  ),
  ground_truth_files: jsonCell(labelList),
  merge_commit_sha: optional(revision),
  vulnerable_commit_sha: optional(revision),
  vulnerable_content_md5: optional(hexHash(32)),
  merge_content_md5: optional(hexHash(32)),
  ghsa_id: optional(text),
  cves: optional(jsonCell(z.array(text))),
  ecosystem: optional(text),
  severity: optional(text),
  year: optional(year),
});

/** The folder that holds `ALPHA_ID/pre_push.zip`: the one given, or `ghsa-vulns` in it or beside the manifest. */
export function findZipsDir(manifestDir: string, given: string | undefined): string | undefined {
  const nested = resolve(given ?? manifestDir, 'ghsa-vulns');
  if (existsSync(nested)) return nested;
  if (given !== undefined && !existsSync(given)) throw new InputError(`${given}: no such folder of zips`);
  return given && resolve(given);
}

/** Without a folder of zips, the snapshots are exported from the repository. */
export function caseFromManifestRow(value: unknown, origin: string, zipsDir: string | undefined): Case {
  const row = parseWith(rowSchema, value, origin);
  const source = (zip: string, commit: string | undefined, contentMd5: string | undefined): Source => {
    if (zipsDir) return { type: 'zip', path: join(zipsDir, row.alpha_id, zip), contentMd5 };
    if (row.merge_commit_sha === undefined) throw new InputError(`${origin}: merge_commit_sha: is missing`);
    const repo = `https://github.com/${row.repo_full_name}`;
    return { type: 'git', repo, revision: commit ?? `${row.merge_commit_sha}^`, exported: true, contentMd5 };
  };
  const descriptions = row.cwe_description?.filter(Boolean) ?? [];
  return {
    id: row.alpha_id,
    aliases: [...(row.ghsa_id ? [row.ghsa_id] : []), ...(row.cves ?? [])],
    project: row.repo_full_name.toLowerCase(),
    // The published task set has rows with no CWE text, and has to load whole; `cases lint` names them.
    cwe: row.cwes.map((id) => normalizeCweId(id) ?? id),
    cweText: descriptions.length > 0 ? descriptions : undefined,
    files: row.ground_truth_files,
    ecosystem: row.ecosystem?.toLowerCase(),
    severity: row.severity?.toLowerCase(),
    year: row.year,
    vulnerable: source('pre_push.zip', row.vulnerable_commit_sha, row.vulnerable_content_md5),
    fixed: source('post_push.zip', row.merge_commit_sha, row.merge_content_md5),
    origin,
  };
}

/** The rows below the header, each with the line on which it starts. */
export function manifestRows(content: string, file: string): { value: unknown; line: number }[] {
  const lines = content.split(/\r\n?|\n/);
  const header = lines.findIndex((line) => /\balpha[_ ]id\b/i.test(line));
  if (header < 0) {
    throw new InputError(
      `${file}:1: neither JSON Lines of cases nor a VLoc manifest, which has an alpha_id column`,
    );
  }
  try {
    const rows = parse(lines.slice(header).join('\n'), {
      columns: (names: string[]) => names.map((name) => name.trim().toLowerCase().replaceAll(' ', '_')),
      delimiter: lines[header]?.match(/[,;\t|]/)?.[0] ?? ',',
      info: true,
      trim: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
    }) as { record: Record<string, string>; info: Info }[];
    return rows.map(({ record, info }) => ({
      value: record,
      line: header + info.lines - (Object.values(record).join('').split('\n').length - 1),
    }));
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError(`${file}:${header + Number(error.lines)}: ${error.message}`, { cause: error });
  }
}

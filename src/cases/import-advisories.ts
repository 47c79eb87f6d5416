import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../errors/index.js';
import { parseJson, parseWith, readText } from '../host/index.js';
import {
  advisorySchema,
  caseFromAdvisory,
  type ImportedCase,
  type SkippedAdvisory,
} from './formats/advisory.js';

export interface AdvisoryImport {
  /** As lines of a case file. */
  cases: ImportedCase[];
  skipped: SkippedAdvisory[];
}

/** Reads OSV records from JSON files, each one record or an array, and from folders of them. */
export async function importAdvisories(paths: readonly string[]): Promise<AdvisoryImport> {
  const result: AdvisoryImport = { cases: [], skipped: [] };
  const seen = new Map<string, ImportedCase>();
  for (const file of (await Promise.all(paths.map(jsonFiles))).flat()) {
    for (const record of [parseJson(z.unknown(), await readText(file), file)].flat()) {
      const item = caseFromAdvisory(parseWith(advisorySchema, record, `${file}: not an OSV advisory`));
      if ('reason' in item) {
        result.skipped.push(item);
        continue;
      }
      // Databases repeat each other's records under ids of their own.
      const keys = [
        item.id,
        ...[item.id, ...(item.aliases ?? [])].map((name) => `${name} ${item.fixed_sha}`),
      ];
      const first = keys.map((key) => seen.get(key)).find(Boolean);
      if (first) {
        if (first.cwe.length === 0) first.cwe = item.cwe;
        result.skipped.push({ id: item.id, reason: 'duplicate', detail: `of ${first.id}` });
        continue;
      }
      for (const key of keys) seen.set(key, item);
      result.cases.push(item);
    }
  }
  return result;
}

async function jsonFiles(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const names = (await readdir(path, { recursive: true })).filter((name) =>
    /(^|\/)[^./][^/]*\.json$/i.test(name),
  );
  if (names.length === 0) throw new InputError(`${path}: holds no .json files`);
  return names.sort().map((name) => join(path, name));
}

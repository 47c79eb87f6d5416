import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../errors/index.js';
import {
  type Advisory,
  type ImportedCase,
  lineFromAdvisory,
  type SkippedAdvisory,
} from './formats/advisory.js';
import { readAdvisories } from './formats/read-advisories.js';

export interface AdvisoryImport {
  /** As lines of a case file. */
  cases: ImportedCase[];
  skipped: SkippedAdvisory[];
}

const RECORD_FILE = /\.(json|ya?ml)$/i;
const HIDDEN = /(^|\/)\./;

/** Reads OSV records from JSON and YAML files, each one record or a list, and from folders of them. */
export async function importAdvisories(paths: readonly string[]): Promise<AdvisoryImport> {
  const result: AdvisoryImport = { cases: [], skipped: [] };
  const seen = new Map<string, ImportedCase>();
  for (const path of paths) {
    const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
    for (const advisory of isFolder ? await readFolder(path, result.skipped) : await readAdvisories(path)) {
      const item = lineFromAdvisory(advisory);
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

/** A database's folder holds other files too. Those go to `skipped`, unless there is nothing else. */
async function readFolder(dir: string, skipped: SkippedAdvisory[]): Promise<Advisory[]> {
  const names = (await readdir(dir, { recursive: true }))
    .filter((name) => RECORD_FILE.test(name) && !HIDDEN.test(name))
    .sort();
  const advisories: Advisory[][] = [];
  let firstError: InputError | undefined;
  for (const name of names) {
    try {
      advisories.push(await readAdvisories(join(dir, name)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      firstError ??= error;
      skipped.push({ id: name, reason: 'unreadable', detail: error.message });
    }
  }
  if (advisories.length === 0) throw firstError ?? new InputError(`${dir}: holds no .json or .yaml files`);
  return advisories.flat();
}

import { dirname } from 'node:path';
import { z } from 'zod';
import { InputError } from '../errors/index.js';
import { parseJson, readText } from '../host/index.js';
import type { Case } from './case.js';
import { caseFromLine } from './formats/case-line.js';
import { caseFromManifestRow, findZipsDir, manifestRows } from './formats/vloc-manifest.js';

export interface LoadOptions {
  /** For a VLoc manifest: its folder of zips. */
  zipsDir?: string;
}

/** Our JSON Lines, VLoc's `manifest.csv`, or a JSON array of either's rows. The first bad one is an error. */
export async function loadCases(file: string, options: LoadOptions = {}): Promise<Case[]> {
  const cases = await readCases(file, options);
  const seen = new Map<string, Case>();
  for (const item of cases) {
    const first = seen.get(item.id);
    if (first) throw new InputError(`${item.origin}: the id ${item.id} is already used at ${first.origin}`);
    seen.set(item.id, item);
  }
  return cases;
}

/** As `loadCases`, but ids may repeat. */
export async function readCases(file: string, { zipsDir }: LoadOptions = {}): Promise<Case[]> {
  const rows = await readRows(file);
  if (rows.length === 0) throw new InputError(`${file}: holds no cases`);
  const zips = findZipsDir(dirname(file), zipsDir);
  return rows.map(({ value, origin }) =>
    typeof value === 'object' && value !== null && 'alpha_id' in value
      ? caseFromManifestRow(value, origin, zips)
      : caseFromLine(value, origin, dirname(file)),
  );
}

/** The unchecked rows of a JSON Lines file, a JSON array or a manifest. */
export async function readRows(file: string): Promise<{ value: unknown; origin: string }[]> {
  const content = await readText(file);
  const start = content.trimStart().charAt(0);
  if (start === '[') {
    return parseJson(z.array(z.unknown()), content, file).map((value, index) => ({
      value,
      origin: `${file}: item ${index + 1}`,
    }));
  }
  if (start !== '{' && start !== '' && !/\.(jsonl?|ndjson)$/i.test(file)) {
    return manifestRows(content, file).map(({ value, line }) => ({ value, origin: `${file}:${line}` }));
  }
  return content.split(/\r\n?|\n/).flatMap((line, index) => {
    const origin = `${file}:${index + 1}`;
    return line.trim() === '' ? [] : { value: parseJson(z.unknown(), line, origin), origin };
  });
}

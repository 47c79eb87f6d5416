import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { sha256 } from '../../host/index.js';
import { type EvidenceMap, evidenceMapSchema, listEvidence, MAP_FILE, mapText } from './evidence-map.js';
import { readPackage, verdictOf } from './package.js';
import { readStored } from './record.js';
import { followsFromNewRules } from './rejudge.js';

/**
 * What is wrong with a package; nothing for a sound one. Whoever can write to a package can also
 * write a new map, which shows only against a `digest` that was kept elsewhere.
 */
export async function verifyPackage(dir: string, digest?: string): Promise<string[]> {
  try {
    const map = await readStored(dir, MAP_FILE, evidenceMapSchema);
    const problems = await changedFiles(dir, map, digest);
    return problems.length > 0 ? problems : await inconsistencies(dir, map);
  } catch (error) {
    if (error instanceof InputError) return [error.message];
    throw error;
  }
}

async function changedFiles(dir: string, map: EvidenceMap, digest?: string): Promise<string[]> {
  const bytes = await readFile(join(dir, MAP_FILE));
  const intact = bytes.equals(Buffer.from(mapText(map.files))) && (digest ?? sha256(bytes)) === sha256(bytes);
  const present = new Map((await listEvidence(dir)).map((file) => [file.path, file]));
  const listed = new Set(map.files.map(({ path }) => path));
  return [
    ...(intact ? [] : [`${MAP_FILE} has changed`]),
    ...map.files.flatMap(({ path, size, sha256: recorded }) => {
      const now = present.get(path);
      if (!now) return `${path} is missing`;
      return now.size === size && now.sha256 === recorded ? [] : `${path} has changed`;
    }),
    ...[...present.keys()].filter((path) => !listed.has(path)).map((path) => `${path} is not in the map`),
  ];
}

async function inconsistencies(dir: string, { files }: EvidenceMap): Promise<string[]> {
  const evidence = await readPackage(dir);
  const held = new Set(files.map(({ path }) => path));
  const needed = evidence.attempts.flatMap(({ number, runs, unobserved = [], variants, driver_files }) => [
    ...[...runs, ...unobserved].map(({ log }) => log),
    ...variants.flatMap((variant) => [
      variant.build_log,
      ...Object.values(variant.files).flatMap((from) => from ?? []),
    ]),
    ...driver_files.map((path) => `attempts/${number}/driver/${path}`),
  ]);
  const unrecorded = [...held].filter(
    (path) => Number(/^attempts\/(\d+)\//.exec(path)?.[1] ?? 0) > evidence.attempts.length,
  );
  const { outcome } = verdictOf(evidence, evidence.label, evidence.verdict.argued);
  return [
    ...[...new Set(needed)].filter((path) => !held.has(path)).map((path) => `${path} is missing`),
    ...unrecorded.map((path) => `${path} is not in the history`),
    ...(outcome === evidence.verdict.outcome || followsFromNewRules(evidence.verdict, outcome)
      ? []
      : [`the evidence gives ${outcome}, not ${evidence.verdict.outcome}`]),
  ];
}

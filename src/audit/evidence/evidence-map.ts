import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { EVIDENCE_FORMAT } from '../../formats/index.js';
import { canonicalJson, sha256, writeAtomic } from '../../host/index.js';
import { filesUnder } from '../lab/tree-view.js';
import { formatSchema } from '../model/attempt.js';
import { treePathSchema } from '../model/plan.js';
import { ARCHIVE, measureSharedTree, sharesTree, storeOf } from './parent-tree.js';

export const MAP_FILE = 'EVIDENCE_MAP.json';

const PURPOSES = [
  'source',
  'binding',
  'driver',
  'log',
  'measurement',
  'history',
  'replay',
  'verdict',
  'witness',
] as const;
export type Purpose = (typeof PURPOSES)[number];

/** Files that give the decision away, if only by being there. A blinded review leaves them and the map out. */
export const REVEALING_PURPOSES: readonly Purpose[] = ['verdict', 'witness'];

export const evidenceMapSchema = z.strictObject({
  format: formatSchema,
  files: z.array(
    z.strictObject({ purpose: z.enum(PURPOSES), path: treePathSchema, size: z.int(), sha256: z.string() }),
  ),
  /** Of `files`, so that a change to the map itself shows. */
  sha256: z.string(),
});
export type EvidenceMap = z.infer<typeof evidenceMapSchema>;

const BY_PATH: [RegExp, Purpose][] = [
  [/^source\/|^attempts\/\d+\/variants\//, 'source'],
  [/^attempts\/\d+\/driver\//, 'driver'],
  [/^attempts\/\d+\/logs\//, 'log'],
  [/^attempts\//, 'measurement'],
  [/^binding\.json$/, 'binding'],
  [/^history\.json$/, 'history'],
  [/^verdict\.json$/, 'verdict'],
  [/^witness\.json$/, 'witness'],
];

export function mapText(files: EvidenceMap['files']): string {
  const map: EvidenceMap = { format: EVIDENCE_FORMAT, files, sha256: sha256(canonicalJson(files)) };
  return `${JSON.stringify(map, null, 2)}\n`;
}

/** Every file of a package but the map, as it is now. A link has no digest, and a shared archive counts as the package's own. */
export async function listEvidence(dir: string, store: string = storeOf(dir)): Promise<EvidenceMap['files']> {
  const files: EvidenceMap['files'] = [];
  for (const path of filesUnder(dir).filter((name) => name !== MAP_FILE)) {
    const content = (await lstat(join(dir, path))).isFile() ? await readFile(join(dir, path)) : undefined;
    const purpose = BY_PATH.find(([pattern]) => pattern.test(path))?.[1] ?? 'replay';
    files.push({ purpose, path, size: content?.length ?? 0, sha256: content ? sha256(content) : '' });
  }
  if (sharesTree(dir))
    files.push({ purpose: 'source', path: ARCHIVE, ...(await measureSharedTree(dir, store)) });
  return files;
}

/** Resolves to the digest of the map's own bytes, which stands for the whole package. */
export async function writeEvidenceMap(dir: string, store?: string): Promise<string> {
  const text = mapText(await listEvidence(dir, store));
  await writeAtomic(join(dir, MAP_FILE), text);
  return sha256(text);
}

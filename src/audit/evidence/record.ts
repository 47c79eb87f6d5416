import { existsSync } from 'node:fs';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { z } from 'zod';
import { InputError } from '../../errors/index.js';
import { EVIDENCE_FORMAT } from '../../formats/index.js';
import { parseJson, readText, removeTree, sha256, writeJson } from '../../host/index.js';
import type { AttemptRecord, Laboratory } from '../lab/recorder.js';
import { filesUnder } from '../lab/tree-view.js';
import { openWorkbench, type WorkbenchOptions } from '../lab/workbench.js';
import { type Attempt, attemptSchema, formatSchema } from '../model/attempt.js';
import { type Binding, bindingSchema, SIDES } from '../model/binding.js';
import { type TreeFile, textFile } from '../source/compose-tree.js';
import type { SourceFile } from '../source/read-fix.js';
import { type ParentTree, withArchive, writeParentTree } from './parent-tree.js';

// A record is a folder with a commit's sources and attempts. A package is a record with one label's verdict.

/** `binding.json`. */
export const storedBindingSchema = bindingSchema.extend({ format: formatSchema });

/** `history.json`: every attempt that was made, so that none can be left out unseen. */
export const historySchema = z.object({
  format: formatSchema,
  attempts: z.array(z.object({ number: z.int(), sha256: z.string() })),
});

export interface AuditRecord {
  dir: string;
  binding: Binding;
  attempts: Attempt[];
}

export async function writeTreeFile(path: string, { content, executable }: TreeFile): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content, { mode: executable ? 0o755 : 0o644 });
}

export async function readTreeFile(path: string): Promise<TreeFile> {
  return { content: await readFile(path), executable: ((await stat(path)).mode & 0o100) !== 0 };
}

export function writeBinding(dir: string, binding: Binding): Promise<void> {
  return writeJson(join(dir, 'binding.json'), { format: EVIDENCE_FORMAT, ...binding });
}

/** `parent` is left out when nothing can be run. With `shared`, it goes to the store of the record's run. */
export async function createRecord(
  dir: string,
  binding: Binding,
  sources: SourceFile[],
  parent: ParentTree | undefined,
  shared: boolean,
): Promise<AuditRecord> {
  for (const source of sources) await writeTreeFile(join(dir, 'source', source.side, source.path), source);
  await writeTreeFile(join(dir, 'source/fix.diff'), textFile(diffOf(binding, sources)));
  if (parent) await writeParentTree(dir, parent, shared);
  await writeJson(join(dir, 'history.json'), { format: EVIDENCE_FORMAT, attempts: [] });
  await writeBinding(dir, binding);
  return { dir, binding, attempts: [] };
}

function diffOf({ files }: Binding, sources: SourceFile[]): string {
  const patches = files.map(({ path, role }) => {
    const [before = '', after = ''] = SIDES.map((side) =>
      sources.find((one) => one.side === side && one.path === path)?.content.toString(),
    );
    const patch =
      role === 'code' || !`${before}${after}`.includes('\0')
        ? createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, {
            maxEditLength: 5000,
          })
        : undefined;
    return patch ?? `Files a/${path} and b/${path} differ\n`;
  });
  return patches.join('');
}

/** The attempt counts once the history names it, so one that was cut short leaves no trace. */
export async function appendAttempt(record: AuditRecord, { attempt, files }: AttemptRecord): Promise<void> {
  const path = attemptPath(record.dir, attempt.number);
  await removeTree(dirname(path));
  for (const [name, file] of files) await writeTreeFile(join(record.dir, name), file);
  await writeJson(path, attempt);
  const history = await readStored(record.dir, 'history.json', historySchema);
  history.attempts.push({ number: attempt.number, sha256: sha256(await readFile(path)) });
  await writeJson(join(record.dir, 'history.json'), history);
  record.attempts.push(attempt);
}

export async function readRecord(dir: string): Promise<AuditRecord> {
  const { format: _, ...binding } = await readStored(dir, 'binding.json', storedBindingSchema);
  const attempts: Attempt[] = [];
  for (const [index, recorded] of (await readStored(dir, 'history.json', historySchema)).attempts.entries()) {
    const path = attemptPath(dir, index + 1);
    const intact = existsSync(path) && sha256(await readFile(path)) === recorded.sha256;
    if (recorded.number !== index + 1 || !intact)
      throw new InputError(`${dir} is invalid: it lacks attempt ${index + 1} as its history records it`);
    attempts.push(parseJson(attemptSchema, await readText(path), path));
  }
  return { dir, binding, attempts };
}

/** Opens a workbench on the record's parent commit. */
export async function openLaboratory(
  { dir, binding }: AuditRecord,
  { notify = () => {}, ...options }: WorkbenchOptions,
): Promise<Laboratory> {
  const sources = await readSources(dir);
  const bench = await withArchive(dir, (archive) =>
    openWorkbench(archive, { binding, sources }, { ...options, notify }),
  );
  return { bench, binding, sources, notify };
}

export async function readSources(dir: string): Promise<SourceFile[]> {
  const sources: SourceFile[] = [];
  for (const side of SIDES) {
    const root = join(dir, 'source', side);
    for (const path of existsSync(root) ? filesUnder(root) : [])
      sources.push({ side, path, ...(await readTreeFile(join(root, path))) });
  }
  return sources;
}

export async function readStored<Schema extends z.ZodType>(
  dir: string,
  name: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  return parseJson(schema, await readText(join(dir, name)), join(dir, name));
}

function attemptPath(dir: string, number: number): string {
  return join(dir, 'attempts', String(number), 'attempt.json');
}

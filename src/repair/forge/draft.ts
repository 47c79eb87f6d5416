import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { ProjectSetup } from '../../ecosystems/index.js';
import { InputError } from '../../errors/index.js';
import { filesIn, parseJson, readText, removeTree, sha256, writeJson } from '../../host/index.js';
import { selectBackend } from '../../sandbox/index.js';
import { type BuildOptions, openEnvironment } from '../environment/build-environment.js';
import { type Environment, environmentDir } from '../environment/environment.js';
import { listTree } from '../patches/changes.js';
import { isGradingFile, loadTask } from '../tasks/load-task.js';
import { META_FILE, REVISIONS_FOLDER } from '../tasks/task-files.js';

/** Says why forge stopped. Its ending keeps it out of what a task's environment depends on. */
export const REFUSAL_FILE = 'refusal.md';
/** The note's last line has the digest of the other files, or this word. */
const UNFINISHED = 'unfinished';
const CHECK_LINE = /\n<!-- (\w+) -->\n$/;

/** A task in the making. */
export interface Draft {
  dir: string;
  /** Sets fields of meta.json. */
  update(fields: object): Promise<void>;
  write(files: Record<string, string>): Promise<void>;
  /** Takes out what an attempt to set the project up wrote. */
  remove(names: string[]): Promise<void>;
  /** The environment for the draft as it now stands. */
  open(): Promise<Environment & { cached: boolean }>;
  /** Leaves the draft for a person to finish. */
  abandon(note: string): Promise<void>;
}

/** Starts anew in `dir`. An earlier draft gives way, unless somebody has worked on it. */
export async function startDraft(dir: string, options: BuildOptions): Promise<Draft> {
  const noteFile = join(dir, REFUSAL_FILE);
  if (existsSync(dir) && (await filesIn(dir)).length > 0) {
    const check = existsSync(noteFile) ? CHECK_LINE.exec(await readText(noteFile))?.[1] : undefined;
    if (check !== UNFINISHED && check !== (await digestOf(dir)))
      throw new InputError(`${dir} is not as forge left it. Move it away, or finish it by hand.`);
  }
  await removeTree(dir);
  await mkdir(dir, { recursive: true });
  await writeFile(noteFile, `Forge is at work here, or was stopped.\n<!-- ${UNFINISHED} -->\n`);
  let meta = {};
  return {
    dir,
    async update(fields) {
      meta = { ...meta, ...fields };
      await writeJson(join(dir, META_FILE), meta);
    },
    async write(files) {
      for (const [name, text] of Object.entries(files))
        await writeFile(join(dir, name), text, { mode: name.endsWith('.sh') ? 0o755 : 0o644 });
    },
    async remove(names) {
      for (const name of names) await removeTree(join(dir, name));
    },
    open: async () => openEnvironment(await loadTask(dir), options),
    abandon: async (note) => writeFile(noteFile, `${note.trim()}\n\n<!-- ${await digestOf(dir)} -->\n`),
  };
}

async function digestOf(dir: string): Promise<string> {
  const names = (await filesIn(dir)).filter((name) => name !== REFUSAL_FILE);
  const lines = await Promise.all(
    names.map(async (name) => `${name} ${sha256(await readFile(join(dir, name)))}`),
  );
  return sha256(lines.join('\n'));
}

/** Builds once to see what the clients choose, and again from the pins, as every later build will. */
export async function buildPinned(
  draft: Draft,
  setup: ProjectSetup,
  options: BuildOptions,
): Promise<Environment> {
  const kept = [META_FILE, REFUSAL_FILE, REVISIONS_FOLDER];
  await draft.remove(
    (await readdir(draft.dir)).filter((name) => !kept.includes(name) && !isGradingFile(name)),
  );
  await draft.write(setup.files);
  await draft.update({ tests: setup.tests });
  if (!setup.pin) return draft.open();

  // The first build is not kept, but what it chose is, so that a retry finds the second in the cache.
  const backend = await selectBackend(options.sandbox);
  const pinsFile = `${environmentDir(await loadTask(draft.dir), backend, options.sandbox)}-pins.json`;
  if (!existsSync(pinsFile)) {
    const first = await draft.open();
    const pins = await setup.pin({
      list: (enter) => listTree(first.tree, enter),
      read: (name) => readText(join(first.extras, name)),
    });
    await writeJson(pinsFile, pins);
    if (!first.cached) await removeTree(first.dir);
  }
  const pins = parseJson(z.record(z.string(), z.string().nullable()), await readText(pinsFile), pinsFile);
  await draft.remove(Object.keys(pins));
  await draft.write(
    Object.fromEntries(Object.entries(pins).flatMap(([name, text]) => (text === null ? [] : [[name, text]]))),
  );
  return draft.open();
}

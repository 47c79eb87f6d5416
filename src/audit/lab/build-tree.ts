import { existsSync } from 'node:fs';
import { mkdir, readFile, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { languageOf } from '../../code/index.js';
import { MEASURINGS } from '../../ecosystems/index.js';
import {
  canonicalJson,
  programOutput,
  removeTree,
  runProgram,
  sha256,
  writeAtomic,
  writeJson,
} from '../../host/index.js';
import type { BuildFailure } from '../model/attempt.js';
import type { ComposedTree } from '../source/compose-tree.js';
import { type BuildCache, openBuildCache } from './build-cache.js';
import { buildFailureOf, COUNT_OBJECTS } from './build-failure.js';
import { auditedEnvironment, buildEnvironment, type Experiment } from './instrumentation.js';
import type { Shell, Workbench } from './workbench.js';

export interface Build {
  dir: string;
  exitCode: number;
  log: string;
  failure?: BuildFailure;
  /** A command changed a file that the experiment is about. */
  altered: boolean;
  /** The digest of each composed file, null for a deleted one. */
  digests: Record<string, string | null>;
  /** The files of a driver that lie apart from all that set-up reads. */
  apart?: string[];
}

export interface Reuse {
  driverPaths: string[];
  cache?: BuildCache;
}

interface Job {
  bench: Workbench;
  plan: Experiment;
  tree: ComposedTree;
  dir: string;
  apart: string[];
  cache?: BuildCache;
}

/** One date for every source file, so that make regenerates nothing that the project checked in. */
export const SOURCE_DATE = new Date('2001-01-01T00:00:00Z');
const BUILD_TIMEOUT_MS = 30 * 60_000;
const BUILD_SCRIPT = /(\.(sh|bash|mk|cmake)|[Mm]akefile|CMakeLists\.txt|meson\.build)$/;
const COMPILER_ERROR = /: (fatal )?error: |undefined reference|^error: could not compile/m;

export function digestsOf({ files }: ComposedTree): Build['digests'] {
  return Object.fromEntries([...files].map(([path, file]) => [path, file && sha256(file.content)]));
}

/** Builds a tree once. After the first of a recipe, a tree starts as a copy of that one and recompiles what differs. */
export async function buildTree(
  bench: Workbench,
  plan: Experiment,
  tree: ComposedTree,
  { driverPaths, cache }: Reuse,
): Promise<Build> {
  const digests = digestsOf(tree);
  const recipe = sha256(
    canonicalJson([plan.setup, plan.build, buildEnvironment(plan, { traced: true }), bench.toolchain]),
  );
  const dir = join(bench.dir, 'builds', sha256(canonicalJson([recipe, digests])).slice(0, 24));
  const known = await readBuild(dir);
  if (known) return known;

  const firstOfRecipe = join(bench.dir, 'builds', `${recipe.slice(0, 24)}.first`);
  // In a shared tree only the project's own build knows what is stale, and a fresh start costs no copy.
  const reuses = !bench.sharesSource || plan.route === 'full_project';
  const base =
    reuses && existsSync(firstOfRecipe)
      ? await readBuild(join(dirname(dir), await readFile(firstOfRecipe, 'utf8')))
      : undefined;
  const apart = driverPaths.filter((path) => liesApart(path, bench, plan));
  const job = { bench, plan, tree, dir, apart, cache };
  let build = base && (await buildFrom(job, base));
  // A command such as `mkdir build` fails the second time, which says nothing about the tree.
  if (!build || (build.exitCode !== 0 && !COMPILER_ERROR.test(build.log))) build = await buildFrom(job);
  const made = build as Build;
  if (!base && made.exitCode === 0 && !made.altered)
    await writeAtomic(firstOfRecipe, dir.slice(dirname(dir).length + 1));
  await writeJson(join(dir, 'build.json'), made);
  return made;
}

/** Whether a driver's file is in a folder of its own that the set-up command does not name. */
function liesApart(path: string, { pristine }: Workbench, { setup = '' }: Experiment): boolean {
  const [top = '', ...rest] = path.split('/');
  return rest.length > 0 && !existsSync(join(pristine, 'src', top)) && !setup.includes(top);
}

async function readBuild(dir: string): Promise<Build | undefined> {
  const path = join(dir, 'build.json');
  return existsSync(path) ? { ...(JSON.parse(await readFile(path, 'utf8')) as Build), dir } : undefined;
}

/** With `linking`, source files are hard links where the file system has them. */
async function copyBuild(from: string, to: string, linking: boolean): Promise<void> {
  const linked = linking && (await runProgram('cp', ['-al', join(from, 'src'), to])).exitCode === 0;
  if (linking && !linked) await removeTree(join(to, 'src'));
  await programOutput('cp', ['-a', ...(linked ? [] : [join(from, 'src')]), join(from, 'tmp'), to]);
}

/** Builds from the pristine tree, or from a copy of `base`. Undefined when the tree differs too much from `base`. */
async function buildFrom(
  { bench, plan, tree, dir, apart, cache }: Job,
  base?: Build,
): Promise<Build | undefined> {
  const digests = digestsOf(tree);
  const changed = Object.keys(digests).filter((path) => digests[path] !== base?.digests[path]);
  const dropped = Object.keys(base?.digests ?? {}).filter((path) => !(path in digests));
  // Set-up may have read any other kind of file, or listed the folders.
  const mayReconfigure = (path: string): boolean =>
    !apart.includes(path) && (languageOf(path) === undefined || !base?.digests[path] || !digests[path]);
  // Another script may compile with other flags, which no object of `base` would get.
  const steersBuild = (path: string): boolean =>
    (apart.includes(path) || dropped.includes(path)) &&
    (BUILD_SCRIPT.test(path) || (languageOf(path) === undefined && (plan.build ?? '').includes(path)));
  if (base && [...changed, ...dropped].some(steersBuild)) return undefined;
  const lostFile = dropped.some((path) => !base?.apart?.includes(path));
  if (base && (lostFile || (plan.setup && changed.some(mayReconfigure)))) return undefined;

  await removeTree(dir);
  await mkdir(join(dir, 'files'), { recursive: true });
  const from = base?.dir ?? bench.pristine;
  await copyBuild(from, dir, bench.sharesSource);
  for (const path of changed) {
    const file = tree.files.get(path);
    if (!file) continue;
    const staged = join(dir, 'files', path);
    await mkdir(dirname(staged), { recursive: true });
    await writeFile(staged, file.content, { mode: file.executable ? 0o755 : 0o644 });
    if (!base) await utimes(staged, SOURCE_DATE, SOURCE_DATE);
  }

  const audited = [...new Set(tree.placements.map(({ file }) => file))];
  const env = { ...buildEnvironment(plan, { traced: true }), ...auditedEnvironment(audited) };
  const configured = Object.fromEntries(Object.entries(digests).filter(([path]) => !apart.includes(path)));
  const kept = cache && (await openBuildCache(bench, cache, { digests: configured, env }));
  // A build can leave links that point anywhere, so the host neither writes to its tree nor reads it.
  const mounts = [
    { source: join(dir, 'files'), target: '/files', mode: 'read-only' as const },
    ...(kept?.mounts ?? []),
  ];
  const request = { timeoutMs: BUILD_TIMEOUT_MS, env: { ...env, ...kept?.variables } };
  const layOut = async (shell: Shell): Promise<void> => {
    const place = `rm -rf -- "$@" && cp -R ${base ? '' : '--preserve=timestamps '}/files/. .`;
    const refreshes = base && !bench.sharesSource;
    const refresh = refreshes ? MEASURINGS.flatMap(({ building }) => building?.refresh ?? []) : [];
    const placed = await shell([place, ...refresh].join(' && '), request, ...changed, ...dropped);
    if (placed.exitCode !== 0)
      throw new Error(`cannot lay out a tree in the sandbox: ${placed.stderr.trim()}`);
  };
  const sandbox = { build: dir, mode: 'writable' as const, mounts };
  if (bench.sharesSource) await bench.inSandbox({ ...sandbox, placing: true }, layOut);
  return bench.inSandbox(sandbox, async (shell) => {
    if (!bench.sharesSource) await layOut(shell);
    let log = '';
    let exitCode = 0;
    let failure: BuildFailure | undefined;
    for (const [step, command] of [
      ['setup', base ? undefined : plan.setup],
      ['build', plan.build],
    ] as const) {
      if (step === 'build' && !base) await shell('touch /tmp/.configured', request);
      if (command === undefined || exitCode !== 0) continue;
      const script = step === 'setup' && kept ? kept.keptSetup(command) : command;
      const result = await shell(`exec 2>&1; ${script}`, { ...request, maxOutputBytes: 8 * 2 ** 20 });
      log += `$ ${command}\n`;
      const start = log.length;
      log += `${result.stdout}${result.stderr}[exit code ${result.exitCode}]\n`;
      exitCode = result.exitCode;
      if (exitCode !== 0)
        failure = buildFailureOf(log, start, Number((await shell(COUNT_OBJECTS, request)).stdout));
    }
    const { stdout } = await shell('for path; do sha256sum <"$path"; done', request, ...audited);
    const altered = audited.some((path, at) => stdout.split('\n')[at]?.slice(0, 64) !== digests[path]);
    return { dir, exitCode, log, failure, altered, digests, apart };
  });
}

import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { languageOf, pathRoles } from '../../code/index.js';
import { DEPENDENCIES, type InstallStep, type Measuring, measuringOf, TREE } from '../../ecosystems/index.js';
import { cacheDir, canonicalJson, programOutput, sha256, withTempDir } from '../../host/index.js';
import {
  buildWriteBytes,
  type ExecResult,
  type Mount,
  type Sandbox,
  type SandboxSpec,
} from '../../sandbox/index.js';
import type { Side } from '../model/binding.js';
import { type RecordedFix, type RevisionFiles, revisionFiles } from './revision-files.js';

const INSTALL_TIMEOUT_MS = 30 * 60_000;
const FIX_FILES = '/fix';

/** How clients say that they reached no registry, or one that is out of order. */
const OUTAGES = [
  'could not resolve|failure in name resolution|no such host|EAI_AGAIN|ENOTFOUND|unknown host',
  'network is unreachable|ENETUNREACH|connection (refused|reset)|ECONN(REFUSED|RESET)',
  'timed out|ETIMEDOUT|i/o timeout|handshake timeout',
  'too many requests|bad gateway|service unavailable|gateway time-?out',
];
const OUTAGE = new RegExp(OUTAGES.join('|'), 'i');
const ADDRESS =
  /\b[a-z][a-z+]*:\/\/[^\s/"']*|(?<=\b(?:lookup|ENOTFOUND|EAI_AGAIN|tcp) |host[:=] ?'?)[\w.:-]+/g;

/** `skipped`: the audit goes on without them. `refused`: a commit that needs them ends in an error. */
export type Downloads = 'allowed' | 'skipped' | 'refused';

export interface Installation {
  fix: RecordedFix;
  /** The audited files. */
  files: string[];
  /** The parent commit: its archive, and the tree that came out of it. */
  parent: { archive: string; tree: string };
  /** Where a step that failed leaves what it did install. */
  dir: string;
  toolchain: string;
  downloads: Downloads;
  open(spec: Pick<SandboxSpec, 'mounts' | 'network' | 'kvm' | 'limits'>): Promise<Sandbox>;
  signal?: AbortSignal;
  notify(message: string): void;
}

/** Installs the project's dependencies, or finds them in the cache. It is the only step with the network. */
export async function installDependencies(measurings: Measuring[], job: Installation): Promise<Mount[]> {
  const mounts: Mount[] = [];
  for (const step of await stepsOf(measurings, job)) {
    const source = await installed(step, job, mounts);
    mounts.push({
      source,
      target: targetOf(step),
      mode: step.scratch ? 'overlay' : 'read-only',
    });
  }
  return mounts;
}

function targetOf({ name, target }: InstallStep): string {
  return target ?? `${DEPENDENCIES}/${name}`;
}

async function stepsOf(
  measurings: Measuring[],
  { fix, files, parent }: Installation,
): Promise<InstallStep[]> {
  const installing = measurings.filter(({ dependencies }) => dependencies);
  if (installing.length === 0) return [];
  const { vulnerable, fixed } = revisionFiles(parent.tree, fix);
  const roleOf = pathRoles({ files: fixed.paths });
  const asProject = ({ paths, read }: RevisionFiles) => ({ paths, read: async (path: string) => read(path) });
  const steps = installing.map((measuring) => {
    const isOwn = (path: string): boolean =>
      languageOf(path) !== undefined && measuringOf(path) === measuring;
    const tests = fixed.paths.filter((path) => isOwn(path) && roleOf(path) === 'test');
    return measuring.dependencies?.steps({
      vulnerable: asProject(vulnerable),
      fixed: asProject(fixed),
      testCode: tests.map(fixed.read).join('\n'),
      extraPackages: [],
      audited: [...new Set(fix.binding.functions.map(({ file }) => file).concat(files))].filter(isOwn).sort(),
      changed: fix.binding.files.map(({ path }) => path),
      fixDate: fix.binding.fix_date,
    });
  });
  return (await Promise.all(steps)).flatMap((some) => some ?? []);
}

/** The folder that holds a step's result. */
async function installed(step: InstallStep, job: Installation, earlier: Mount[]): Promise<string> {
  // A step may run the project's code, so what it leaves serves only the very source that it saw.
  const source = step.revisions.length > 0 ? await sourceDigest(job) : null;
  const key = sha256(canonicalJson(['audit', step, job.toolchain, source, earlier.map((one) => one.source)]));
  const kept = cacheDir('environments', key.slice(0, 32));
  const partial = join(job.dir, key.slice(0, 32));
  for (const known of [kept, partial]) {
    // Reading the record tells the cache that the folder is in use.
    if (await readFile(join(known, 'step.txt')).catch(() => undefined)) return join(known, 'installed');
  }
  job.notify(`installing dependencies: ${step.name}`);
  return withTempDir(async (work) => {
    const made = join(work, 'made');
    const failure = await runStep(step, job, { work, folder: join(made, 'installed'), earlier });
    if (failure && step.network && OUTAGE.test(failure)) {
      throw new Error(
        `The project's dependencies could not be downloaded:\n${failure}\nCheck the network and run the audit again, or pass --offline to go without them.`,
      );
    }
    // The code under audit may not need what is missing, and a build that does will say so.
    if (failure) job.notify(`some dependencies are missing: ${failure}`);
    await writeFile(join(made, 'step.txt'), step.name);
    const target = failure ? partial : kept;
    await mkdir(dirname(target), { recursive: true });
    await moveTree(made, target);
    return join(target, 'installed');
  });
}

/** Another process may have been first, and then its result stands. */
async function moveTree(from: string, to: string): Promise<void> {
  await rename(from, to).catch(async () => {
    if (!existsSync(to)) await programOutput('mv', ['-T', from, to]);
  });
}

async function sourceDigest({ parent, fix }: Installation): Promise<string> {
  const changed = fix.sources.map(({ side, path, content }) => [side, path, sha256(content)]);
  return sha256(canonicalJson([sha256(await readFile(parent.archive)), changed]));
}

/** The end of what the script printed, if it failed. */
async function runStep(
  step: InstallStep,
  job: Installation,
  { work, folder, earlier }: { work: string; folder: string; earlier: Mount[] },
): Promise<string | undefined> {
  const fixFiles = join(work, 'fix');
  const fixed = job.fix.sources.filter(({ side }) => side === 'fixed');
  await writeFiles(folder, Object.entries(step.files ?? {}));
  await writeFiles(
    fixFiles,
    step.revisions.includes('fixed') ? fixed.map(({ path, content }) => [path, content]) : [],
  );
  if (step.network && job.downloads === 'skipped') return '--offline forbids downloads';
  if (step.network && job.downloads === 'refused')
    throw new Error("installing the project's dependencies takes the network. Allow it with --allow-setup.");
  const target = targetOf(step);
  const revisions: (Side | undefined)[] = step.revisions.length > 0 ? step.revisions : [undefined];
  let failure: string | undefined;
  for (const revision of revisions) {
    const sandbox = await job.open({
      mounts: [
        { source: revision ? job.parent.tree : fixFiles, target: TREE, mode: 'overlay' },
        { source: fixFiles, target: FIX_FILES, mode: 'read-only' },
        { source: folder, target, mode: 'writable' },
        ...earlier,
      ],
      network: step.network,
      limits: { writeBytes: buildWriteBytes() },
    });
    try {
      const changed = revision === 'fixed' ? job.fix.binding.files.map(({ path }) => path) : [];
      const layOut = revision === 'fixed' ? `rm -rf -- "$@" && cp -R ${FIX_FILES}/. . || exit\n` : '';
      const result = await sandbox.exec({
        command: ['sh', '-c', `exec 2>&1\n${layOut}${step.script}`, 'sh', ...changed],
        env: { INSTALLED: target, GIT_TERMINAL_PROMPT: '0' },
        timeoutMs: INSTALL_TIMEOUT_MS,
        maxOutputBytes: 64 * 2 ** 20,
        signal: job.signal,
      });
      if (result.limit || result.exitCode !== 0) failure = lastLines(result);
    } finally {
      await sandbox.close();
    }
  }
  return failure;
}

async function writeFiles(root: string, files: [string, string | Buffer][]): Promise<void> {
  await mkdir(root, { recursive: true });
  for (const [path, content] of files) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), content);
  }
}

/** A run stores this text, so it names no registry. */
function lastLines({ stdout, exitCode, limit }: ExecResult): string {
  const lines = stripVTControlCharacters(stdout.slice(-4000)).trim().split('\n').slice(-8);
  const ending = limit ? `at the ${limit} limit` : `exit code ${exitCode}`;
  return `${lines.join('\n').replace(ADDRESS, 'REGISTRY')} [${ending}]`;
}

import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { TOOLS } from '../../ecosystems/index.js';
import { InputError } from '../../errors/index.js';
import { packagePath, redact, withTempDir } from '../../host/index.js';
import { buildWriteBytes, type ExecResult, type Mount, type Sandbox } from '../../sandbox/index.js';
import { kindAt } from '../patches/changes.js';
import type { RepairTask } from '../tasks/load-task.js';
import { SETUP_SCRIPT } from '../tasks/task-files.js';
import type { BuildOptions } from './build-environment.js';
import { type BuildSite, type EnvironmentOptions, REPO, TASK_ROOT } from './environment.js';
import { configsWithoutTokens, type RepositoryAccess, repositoryAccess } from './repository-access.js';
import { LAYOUTS, TEST_PATH, TOOL_HOMES } from './task-layout.js';

const SETUP_TIMEOUT_MS = 60 * 60_000;
const QUERY_TIMEOUT_MS = 5 * 60_000;
export const MAX_OUTPUT_BYTES = 64 * 2 ** 20;

const SHORTEST_IN_OUTPUT = 4;

/** How clients tell of a refusal. A private registry may also answer a stranger that it has no such package. */
const REFUSALS = [
  String.raw`\bE?40[1347]\b`,
  'unauthori[sz]ed|forbidden|authenticat|ENEEDAUTH|no token found',
  'could not read (username|password)|user for |no matching distribution|not found in the package registry',
];
const REFUSAL = new RegExp(REFUSALS.join('|'), 'i');

const importsSchema = z.object({ roots: z.array(z.string()), modules: z.array(z.string()) });

interface SetupRequest extends BuildSite {
  toolchains: string[];
  image?: string;
  /** The user's secrets, if set-up gets them. */
  tokens: readonly string[];
}

/** What can be learned only while the history is there. */
export interface SetupFindings {
  /** The files of the revision, as against those that set-up made. */
  tracked?: string[];
  /** From the checked-out commit to `fixed_sha`. */
  fixPatch?: Buffer;
  imports: z.infer<typeof importsSchema>;
}

export function assetsMount(): Mount {
  return { source: packagePath('assets/ecosystems'), target: TOOLS, mode: 'read-only' };
}

export function lastLines({ stdout, stderr }: ExecResult, secrets: readonly string[] = []): string {
  return redact(stripVTControlCharacters(`${stdout.slice(-20_000)}${stderr.slice(-20_000)}`), secrets)
    .trim()
    .split('\n')
    .slice(-12)
    .join('\n')
    .slice(-4000);
}

/** Runs `setup.sh`: the only step with the network and the user's package-client settings. */
export function runSetup(request: SetupRequest, options: BuildOptions): Promise<SetupFindings> {
  const { task, backend, tree, toolchains, image, tokens } = request;
  const { signal } = options;
  return withTempDir(async (dir) => {
    const outDir = join(dir, 'out');
    await mkdir(outDir);
    const { mounts, gitConfig } = await accessFor(task, options);
    const sandbox = await backend.open({
      mounts: [
        { source: tree, target: TASK_ROOT, mode: 'writable' },
        { source: outDir, target: '/out', mode: 'writable' },
        assetsMount(),
        ...mounts,
        ...(options.sandbox?.registryTokens ? [] : await configsWithoutTokens(mounts, dir)),
      ],
      workdir: TASK_ROOT,
      env: { ...TOOL_HOMES, GIT_CONFIG_GLOBAL: '/tmp/gitconfig', GIT_TERMINAL_PROMPT: '0' },
      network: !options.offline,
      toolchains,
      image,
      limits: { writeBytes: buildWriteBytes() },
    });
    try {
      const command = ['bash', `${TOOLS}/set-up.sh`];
      const limits = { timeoutMs: SETUP_TIMEOUT_MS, maxOutputBytes: MAX_OUTPUT_BYTES };
      const result = await sandbox.exec({ command, stdin: gitConfig, signal, ...limits });
      const failure = (what: string): InputError => {
        const printed = lastLines(
          result,
          tokens.filter(({ length }) => length >= SHORTEST_IN_OUTPUT),
        );
        const script = join(task.dir, SETUP_SCRIPT);
        return new InputError(`${script}: ${what}:\n${printed}${refusalAdvice(result, options)}`);
      };
      if (result.limit || result.exitCode !== 0) {
        const ending = result.limit ? `passed its ${result.limit} limit` : `exited with ${result.exitCode}`;
        throw failure(options.offline ? `${ending} (--offline: it had no network)` : ending);
      }
      if ((await kindAt(tree, REPO)) !== 'folder')
        throw failure(`made no folder ${REPO}/ with the vulnerable revision`);
      return await inspect(sandbox, task, outDir, signal);
    } finally {
      await sandbox.close();
    }
  });
}

function refusalAdvice({ stdout }: ExecResult, { offline, sandbox }: EnvironmentOptions): string {
  if (offline || sandbox?.registryTokens || !REFUSAL.test(stdout)) return '';
  return '\nA registry or a proxy may want a login. Set-up gets your tokens only with --registry-tokens.';
}

async function accessFor(task: RepairTask, options: EnvironmentOptions): Promise<RepositoryAccess> {
  if (!options.accesses) return repositoryAccess(task, options);
  const shipped = options.accesses.get(task.dir);
  if (!shipped) throw new Error(`${task.dir} was not shipped to this worker`);
  return shipped;
}

/** git and Python run in the sandbox, since set-up wrote their configuration. */
async function inspect(
  sandbox: Sandbox,
  task: RepairTask,
  outDir: string,
  signal?: AbortSignal,
): Promise<SetupFindings> {
  async function output(script: string, ...args: string[]): Promise<Buffer | undefined> {
    const command = ['sh', '-c', `rm -f /out/reply; { ${script}; } >/out/reply`, 'sh', ...args];
    const { exitCode } = await sandbox.exec({ command, timeoutMs: QUERY_TIMEOUT_MS, signal });
    return exitCode === 0 && (await kindAt(outDir, 'reply')) === 'file'
      ? readFile(join(outDir, 'reply'))
      : undefined;
  }
  const git = `test -e ${REPO}/.git && git -C ${REPO}`;
  const fix = task.meta.repo?.fixed_sha;
  const tracked = await output(`${git} ls-tree -r -z --name-only HEAD`);
  const fixPatch = fix
    ? await output(`${git} diff-tree -p --binary --no-renames --end-of-options HEAD "$1"`, fix)
    : undefined;
  const imports: SetupFindings['imports'] = { roots: [], modules: [] };
  for (const command of LAYOUTS.flatMap(({ describeImports }) => describeImports ?? [])) {
    const reply = (await output(`PATH=${TEST_PATH}:$PATH; ${command}`))?.toString();
    if (!reply?.startsWith('{')) continue;
    const { roots, modules } = importsSchema.parse(JSON.parse(reply));
    imports.roots.push(...roots);
    imports.modules.push(...modules);
  }
  return {
    tracked: tracked?.toString().split('\0').filter(Boolean),
    fixPatch: fixPatch?.length ? fixPatch : undefined,
    imports,
  };
}

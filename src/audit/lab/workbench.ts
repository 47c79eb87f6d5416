import { existsSync } from 'node:fs';
import { cp, mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { extract } from 'tar';
import { languageOf } from '../../code/index.js';
import { SetupError } from '../../errors/index.js';
import { findProgram, packagePath, readAsset, removeTree } from '../../host/index.js';
import {
  buildWriteBytes,
  type ExecRequest,
  type ExecResult,
  type Mount,
  type SandboxChoice,
  selectBackend,
} from '../../sandbox/index.js';
import { COMPILER_NAMES, TOOLS, TREE } from './instrumentation.js';

export type Shell = (
  script: string,
  request: Omit<ExecRequest, 'command'>,
  ...args: string[]
) => Promise<ExecResult>;

/** Where one commit's trees are built and run. All of it can be made again from a package. */
export interface Workbench {
  dir: string;
  /** The parent commit's tree, which nothing writes to. */
  pristine: string;
  /** The versions of the compiler and the interpreters. */
  toolchain: string;
  /** Runs commands in a fresh sandbox with no network, on a build's `src` and `tmp`. */
  inSandbox<Result>(
    options: { build: string; mode: Mount['mode']; mounts?: Mount[]; memoryBytes?: number },
    use: (shell: Shell) => Promise<Result>,
  ): Promise<Result>;
}

export interface WorkbenchOptions {
  dir: string;
  archive: string;
  /** The audited files, whose languages say what is needed. */
  files: string[];
  sandbox?: SandboxChoice;
  signal?: AbortSignal;
}

const NATIVE = ['clang', 'llvm-cov', 'llvm-profdata', 'llvm-symbolizer'];
const NEEDS: Record<string, string[]> = { c: NATIVE, cpp: NATIVE, python: ['python3'], javascript: ['node'] };
const USEFUL = ['make', 'cmake', 'ninja', 'valgrind'];
const INSTALL_HINT =
  'On Debian or Ubuntu: apt-get install clang llvm libclang-rt-dev make cmake valgrind python3 nodejs';

export async function openWorkbench({
  dir,
  archive,
  files,
  sandbox = {},
  signal,
}: WorkbenchOptions): Promise<Workbench> {
  const backend = await selectBackend(sandbox);
  const needed = [...new Set(files.flatMap((file) => NEEDS[languageOf(file) ?? ''] ?? []))];
  const onHost = backend.name === 'bubblewrap';
  const toolchains = onHost
    ? [...needed, ...USEFUL, ...(needed.includes('node') ? ['npm'] : [])].filter((name) => findProgram(name))
    : [];

  const pristine = join(dir, 'pristine');
  const tools = join(dir, 'tools');
  await writeTools(tools);
  if (!existsSync(pristine)) {
    const partial = `${pristine}.partial`;
    await removeTree(partial);
    await mkdir(join(partial, 'src'), { recursive: true });
    await mkdir(join(partial, 'tmp'));
    await extract({ file: archive, cwd: join(partial, 'src'), preserveOwner: false });
    await rename(partial, pristine);
  }

  const inSandbox: Workbench['inSandbox'] = async ({ build, mode, mounts = [], memoryBytes }, use) => {
    const box = await backend.open({
      mounts: [
        { source: join(build, 'src'), target: TREE, mode },
        { source: join(build, 'tmp'), target: '/tmp', mode },
        { source: tools, target: TOOLS, mode: 'read-only' },
        ...mounts,
      ],
      workdir: TREE,
      toolchains,
      limits: { memoryBytes, writeBytes: mode === 'writable' ? buildWriteBytes() : undefined },
    });
    try {
      return await use((script, request, ...args) =>
        box.exec({
          ...request,
          signal,
          command: ['sh', '-c', `PATH=${TOOLS}/bin:$PATH; ${script}`, 'sh', ...args],
        }),
      );
    } finally {
      await box.close();
    }
  };

  const versions = await inSandbox({ build: pristine, mode: 'overlay' }, (shell) =>
    shell(`sh ${TOOLS}/versions.sh "$@"`, { timeoutMs: 60_000 }, ...needed),
  );
  const lacking = [...versions.stdout.matchAll(/^lacks (.*)$/gm)].map(([, name]) => name);
  if (lacking.length > 0)
    throw new SetupError(`The audit needs ${lacking.join(', ')} in the sandbox. ${INSTALL_HINT}`);
  const toolchain = versions.stdout.trim().replaceAll('\n', '; ');
  return { dir, pristine, toolchain, inSandbox };
}

async function writeTools(dir: string): Promise<void> {
  await cp(packagePath('assets/audit'), dir, { recursive: true });
  await mkdir(join(dir, 'bin'), { recursive: true });
  const stand = (names: string[], asset: string): Promise<void>[] =>
    names.map((name) => writeFile(join(dir, 'bin', name), readAsset(`audit/${asset}`), { mode: 0o755 }));
  await Promise.all([...stand(COMPILER_NAMES, 'compiler.sh'), ...stand(['python', 'python3'], 'python.sh')]);
}

import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { extract } from 'tar';
import type { Workplace } from '../../agents/index.js';
import {
  type Measuring,
  measuringOf,
  measuringOfTree,
  TOOLS,
  TREE,
  writeTools,
} from '../../ecosystems/index.js';
import { SetupError } from '../../errors/index.js';
import { findProgram, removeTree } from '../../host/index.js';
import {
  buildWriteBytes,
  type ExecRequest,
  type ExecResult,
  type Mount,
  runsImages,
  type SandboxChoice,
  selectBackend,
} from '../../sandbox/index.js';
import { type Downloads, type Installation, installDependencies } from './install-dependencies.js';
import type { RecordedFix } from './revision-files.js';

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
  measuringOf(file: string): Measuring | undefined;
  /** No command can write to a build's `src`, whose files are links to those of the pristine tree. */
  sharesSource: boolean;
  /** For an agent with a shell: a throwaway copy of the pristine tree. Nothing that it does there is evidence. */
  workplace: Workplace;
  /** Runs commands in a fresh sandbox with no network, on a build's `src` and `tmp`. */
  inSandbox<Result>(options: SandboxOptions, use: (shell: Shell) => Promise<Result>): Promise<Result>;
}

interface SandboxOptions {
  build: string;
  mode: Mount['mode'];
  mounts?: Mount[];
  memoryBytes?: number;
  /** Only the harness's own commands run, which put a variant's files in place. They may write to any `src`. */
  placing?: boolean;
}

export interface WorkbenchOptions {
  dir: string;
  /** The audited files, whose languages say what is needed. */
  files: string[];
  sandbox?: SandboxChoice;
  /** With `offline`, no dependency is downloaded. */
  source?: { offline?: boolean };
  /** A worker's own word on dependencies, since its sources are always offline. */
  downloads?: Downloads;
  signal?: AbortSignal;
  notify?(message: string): void;
}

/** A project in any language may be built or run with these. Each is also the name of its Debian package. */
const BUILD_TOOLS = ['make', 'cmake', 'valgrind'];

export async function openWorkbench(
  archive: string,
  fix: RecordedFix,
  options: WorkbenchOptions,
): Promise<Workbench> {
  const { dir, files, sandbox, signal, notify = () => {} } = options;
  // Installing may run the audited project's code.
  const backend = await selectBackend({ ...sandbox, registryTokens: false });
  const { ecosystem } = fix.binding;
  const ofFile = (file: string): Measuring | undefined => measuringOf(file, ecosystem);
  const measurings = [...new Set(files.flatMap((file) => ofFile(file) ?? []))];
  const { building, guest } = measuringOfTree(ecosystem) ?? {};
  const sharesSource = building?.outsideTheTree ?? false;
  const needed = measurings.flatMap(({ needs }) => needs);
  const optional = [...BUILD_TOOLS, 'ninja', ...measurings.flatMap(({ mayUse }) => mayUse)];
  const toolchains = runsImages(backend.name)
    ? []
    : [...needed, ...optional].filter((name) => findProgram(name));

  const pristine = join(dir, 'pristine');
  const tools = join(dir, 'tools');
  await writeTools(tools);
  const installed: Mount[] = [];
  const toolsMount: Mount = { source: tools, target: TOOLS, mode: 'read-only' };
  const open: Installation['open'] = (spec) =>
    backend.open({ ...spec, mounts: [toolsMount, ...spec.mounts], workdir: TREE, toolchains });
  const inSandbox: Workbench['inSandbox'] = async (wanted, use) => {
    const { build, mode, mounts = [], memoryBytes, placing } = wanted;
    const box = await open({
      mounts: [
        { source: join(build, 'src'), target: TREE, mode: sharesSource && !placing ? 'read-only' : mode },
        { source: join(build, 'tmp'), target: '/tmp', mode },
        ...installed,
        ...mounts,
      ],
      kvm: guest !== undefined && mode === 'overlay',
      limits: { memoryBytes, writeBytes: mode === 'writable' ? buildWriteBytes() : undefined },
    });
    try {
      return await use((script, request, ...args) => {
        const command = ['sh', '-c', `PATH=${TOOLS}/bin:$PATH; ${script}`, 'sh', ...args];
        return box.exec({ ...request, signal, command });
      });
    } finally {
      await box.close();
    }
  };

  if (!existsSync(pristine)) {
    const partial = `${pristine}.partial`;
    await removeTree(partial);
    await mkdir(join(partial, 'src'), { recursive: true });
    await mkdir(join(partial, 'tmp'));
    if (sharesSource) await unpackInSandbox(archive, partial, inSandbox);
    else await extract({ file: archive, cwd: join(partial, 'src'), preserveOwner: false });
    await rename(partial, pristine);
  }

  const check = [
    // The wrappers stand first on PATH, and would pass for the programs themselves.
    `PATH=\${PATH#*:}`,
    'for name; do command -v "$name" >/dev/null || echo "lacks $name"; done',
    ...measurings.map(({ versions }) => versions),
  ];
  const versions = await inSandbox({ build: pristine, mode: 'overlay' }, (shell) =>
    shell(check.join('\n'), { timeoutMs: 60_000 }, ...needed),
  );
  const lacking = [...versions.stdout.matchAll(/^lacks (.*)$/gm)].map(([, name]) => name);
  if (lacking.length > 0) {
    const packages = [...measurings.flatMap(({ packages }) => packages), ...BUILD_TOOLS].join(' ');
    throw new SetupError(
      `The audit needs ${lacking.join(', ')} in the sandbox. On Debian or Ubuntu: apt-get install ${packages}`,
    );
  }
  const toolchain = versions.stdout.trim().replaceAll('\n', '; ');
  const parent = { archive, tree: join(pristine, 'src') };
  const downloads = options.downloads ?? (options.source?.offline ? 'skipped' : 'allowed');
  const job = { fix, files, parent, dir: join(dir, 'installed'), toolchain, downloads, open, signal, notify };
  installed.push(...(await installDependencies(measurings, job)));
  const copy: Mount = { source: parent.tree, target: TREE, mode: 'overlay' };
  const workplace = { backend, spec: { mounts: [copy, ...installed], workdir: TREE, toolchains } };
  return { dir, pristine, toolchain, measuringOf: ofFile, sharesSource, workplace, inSandbox };
}

/** tar itself is much quicker on a tree of a kernel's size, and in a sandbox it is safe on any archive. */
async function unpackInSandbox(
  archive: string,
  build: string,
  inSandbox: Workbench['inSandbox'],
): Promise<void> {
  const mounts: Mount[] = [{ source: archive, target: '/parent.tar.gz', mode: 'read-only' }];
  const { exitCode, stderr } = await inSandbox({ build, mode: 'writable', mounts, placing: true }, (shell) =>
    shell('tar -xzf /parent.tar.gz --no-same-owner', { timeoutMs: 30 * 60_000 }),
  );
  if (exitCode !== 0) throw new Error(`cannot unpack ${archive} in the sandbox: ${stderr.trim()}`);
}

import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { programOutput } from '../../host/index.js';
import { type Files, scratch, writeFiles } from '../../testing/index.js';
import { shellSandbox } from '../testing/shell-sandbox.js';

const choice = { backend: 'bubblewrap' } as const;
const printing = (file: string) => `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/${file}"\n`;

afterEach(() => void vi.unstubAllEnvs());

function homeWith(files: Files, binFolder: string) {
  const home = scratch(files);
  for (const path of Object.keys(files)) chmodSync(join(home, path), 0o755);
  vi.stubEnv('HOME', home);
  vi.stubEnv('PATH', `${join(home, binFolder)}:${process.env.PATH}`);
  return home;
}

test('the host’s own Python, Node and Go run inside', async () => {
  const { sh } = await shellSandbox(choice, { toolchains: ['python3', 'npm', 'go'] });
  const versions =
    'python3 -c "import ssl, sys; print(sys.version)"; node --version; npm --version; go version';
  expect((await sh(versions)).stdout).toBe(await programOutput('bash', ['-c', versions], { cwd: '/' }));
});

test.each<[string, string, Files]>([
  [
    'a pyenv shim',
    '.pyenv/shims',
    {
      '.pyenv/shims/tool': '#!/bin/sh\nexit 9',
      '.pyenv/bin/pyenv': '#!/bin/sh\necho "$HOME/.pyenv/versions/1/bin/$2"',
      '.pyenv/versions/1/bin/tool': printing('../lib/data'),
      '.pyenv/versions/1/lib/data': 'works',
      '.pyenv/versions/2/lib/secret': '',
    },
  ],
  [
    'conda',
    'conda/bin',
    {
      'conda/bin/tool': printing('../share/data'),
      'conda/share/data': 'works',
      'conda/etc/secret': '',
      'conda/envs/secret': '',
    },
  ],
  ['~/.local', '.local/bin', { '.local/bin/tool': '#!/bin/sh\nprintf works', '.local/share/secret': '' }],
  ['~/.cargo', '.cargo/bin', { '.cargo/bin/tool': '#!/bin/sh\nprintf works', '.cargo/secret': '' }],
  ['~/bin', 'bin', { 'bin/tool': '#!/bin/sh\nprintf works', 'bin/secret': '', 'lib/secret': '' }],
])('%s: only the installation is mounted, read-only', async (_layout, binFolder, files) => {
  const home = homeWith({ ...files, '.ssh/secret': '' }, binFolder);
  const { sh } = await shellSandbox(choice, { toolchains: ['tool'] });
  expect((await sh(`tool; find ${home} -name secret`)).stdout).toBe('works');
  expect((await sh('touch "$(command -v tool)"')).stderr).toContain('Read-only file system');
});

test.each([
  ['nvm', '.nvm/v20', 'lib/node_modules/tool/bin/cli', '../data', 'lib/node_modules/tool/data'],
  ['Homebrew', 'brew', 'Cellar/tool/1/bin/tool', '../../../../opt/other/data', 'opt/other/data'],
  ['pipx', '.local', 'pipx/venvs/tool/bin/tool', '../lib/data', 'pipx/venvs/tool/lib/data'],
])('%s: a link on PATH leads to the installation', async (_layout, prefix, program, reads, data) => {
  const files = { [program]: printing(reads), [data]: 'works', 'etc/secret': '' };
  const inPrefix = Object.entries(files).map(([path, text]) => [join(prefix, path), text]);
  const home = homeWith(Object.fromEntries(inPrefix), `${prefix}/bin`);
  mkdirSync(join(home, prefix, 'bin'));
  symlinkSync(`../${program}`, join(home, prefix, 'bin/tool'));
  const { sh } = await shellSandbox(choice, { toolchains: ['tool'] });
  expect((await sh(`tool; find ${home} -name secret`)).stdout).toBe('works');
});

test.each(['--symlinks', '--copies'])('a virtual environment made with %s brings its Python', async (how) => {
  const project = scratch({ secret: '' });
  await programOutput('python3', ['-m', 'venv', '--without-pip', how, project]);
  const python = join(project, 'bin/python3');
  const packages = await programOutput(python, ['-c', 'import site; print(site.getsitepackages()[0])']);
  writeFiles(packages.trim(), { 'installed.py': 'import json; print("works")' });
  const { sh } = await shellSandbox(choice, { toolchains: [python] });
  expect((await sh(`python3 -m installed; find ${project} -name secret`)).stdout).toBe('works\n');
});

test('a missing program is a set-up error', async () => {
  const opening = shellSandbox(choice, { toolchains: ['no-such-tool'] });
  await expect(opening).rejects.toThrow('no-such-tool is needed in the sandbox');
  await expect(opening).rejects.toHaveProperty('name', 'SetupError');
});

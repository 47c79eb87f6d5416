import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { scratch, writeFiles } from '../../testing/index.js';
import type { SandboxChoice } from '../index.js';
import { podmanChoice } from '../testing/index.js';
import { shellSandbox } from '../testing/shell-sandbox.js';
import { iniSettings } from './client-settings.js';

const bubblewrap = { backend: 'bubblewrap' } as const;

afterEach(() => void vi.unstubAllEnvs());

describe.each<[string, SandboxChoice]>([
  ['bubblewrap', bubblewrap],
  ['podman', podmanChoice()],
])('%s', (_name, choice) => {
  test('set-up gets the clients’ settings and their files, and nothing else', async () => {
    // Rootless Podman keeps its images under the real home folder.
    vi.stubEnv(
      'XDG_DATA_HOME',
      process.env.XDG_DATA_HOME ?? join(process.env.HOME as string, '.local/share'),
    );
    const home = scratch();
    writeFiles(home, {
      '.config/pip/pip.conf': `[global]\r\ncache-dir = ${home}/private\r\nfind-links =\r\n  ${home}\r\n  file://${home}/wheels\r\n`,
      '.config/go/env': `GOPROXY=file://${home}/modules,off\nGOPATH=${home}/private\n`,
      '.npmrc': `cafile="${home}/ca.pem"\n//example.invalid/:_authToken=\${NPM_TOKEN}\nother=\${OPENAI_API_KEY}\n`,
      '.gitconfig': '[http]\nproxy = http://proxy.invalid\n[user]\nname = private\n',
      ...Object.fromEntries(
        ['wheels/a', 'modules/b', 'ca.pem', 'private/c', '.netrc'].map((path) => [path, '']),
      ),
    });
    const unset = [
      'XDG_CONFIG_HOME',
      'PIP_CONFIG_FILE',
      'GOENV',
      'GOPROXY',
      'npm_config_userconfig',
      'NPM_CONFIG_USERCONFIG',
    ];
    for (const name of unset) vi.stubEnv(name, undefined);
    const env = {
      HOME: home,
      NPM_TOKEN: 'private',
      PIP_RETRIES: '9',
      OPENAI_API_KEY: 'private',
      PIP_TARGET: 'private',
    };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);

    const setUp = await shellSandbox(choice, { network: true });
    const { stdout } = await setUp.sh('env; git config --list');
    for (const line of ['PIP_RETRIES=9', 'GOPROXY=file:', 'http.proxy=http://proxy.invalid']) {
      expect(stdout).toContain(line);
    }
    expect(stdout).not.toContain('private');
    expect(
      (await setUp.sh(`cd ${home} && find . -type f ! -writable | sort | xargs; find . -name c`)).stdout,
    ).toBe('./.config/pip/pip.conf ./.npmrc ./ca.pem ./modules/b ./wheels/a\n');
    const afterwards = await shellSandbox(choice);
    expect((await afterwards.sh(`env; ls -d ${home}`)).stdout).not.toMatch(/NPM_|PIP_|GOPROXY|scratch/);
  });

  test('pip installs from the user’s registry', async () => {
    const { sh } = await shellSandbox(choice, { network: true, toolchains: ['python3'] });
    const result = await sh(
      'python3 -m venv env && env/bin/pip install -q six==1.16.0 && env/bin/python -m six',
    );
    expect(result.exitCode, result.stderr).toBe(0);
  });
});

test.each([
  ['npm', 'npm install --no-audit --no-fund is-number@7.0.0 && test -f node_modules/is-number/index.js'],
  [
    'go',
    'go mod download github.com/google/uuid@v1.6.0 && test -d ~/go/pkg/mod/github.com/google/uuid@v1.6.0',
  ],
])('%s installs from the user’s registry', async (client, script) => {
  const result = await (await shellSandbox(bubblewrap, { network: true, toolchains: [client] })).sh(script);
  expect(result.exitCode, result.stderr).toBe(0);
});

test('settings read the same whatever the spacing, comments and line ends', () => {
  const settings = fc.array(
    fc.tuple(fc.stringMatching(/^[a-z_-]{1,9}$/), fc.stringMatching(/^[a-z/:=.]{0,9}$/)),
  );
  fc.assert(
    fc.property(
      settings,
      fc.constantFrom('\n', '\r\n', '\n\n', '\n# a = b\n'),
      fc.constantFrom('=', ' = '),
      (pairs, end, equals) => {
        expect(iniSettings(`[global]${end}${pairs.map((pair) => pair.join(equals) + end).join('')}`)).toEqual(
          pairs,
        );
      },
    ),
  );
});

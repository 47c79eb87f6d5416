import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { scratch } from '../../testing/index.js';
import { shellSandbox } from '../testing/shell-sandbox.js';

const choice = { backend: 'bubblewrap' } as const;

afterEach(() => void vi.unstubAllEnvs());

/** A prefix on PATH with a program `tool`, and `installer`, which is one of its global Node packages. */
function prefixWith(paths: string[]) {
  const installer = 'lib/node_modules/installer/cli';
  const prefix = scratch({
    ...Object.fromEntries(paths.map((path) => [join(path, 'release'), ''])),
    [installer]: '#!/bin/sh\necho installer runs',
    'bin/tool': '#!/bin/sh\necho tool runs',
  });
  for (const path of ['bin/tool', installer]) chmodSync(join(prefix, path), 0o755);
  symlinkSync(`../${installer}`, join(prefix, 'bin/installer'));
  vi.stubEnv('PATH', `${join(prefix, 'bin')}:${process.env.PATH}`);
  return { look: `find ${prefix} -name release -printf '%P\\n' | sort` };
}

test('no ecosystem’s packages can be read, and the program still runs', async () => {
  const folders = [
    ...['lib/python3.9/site-packages/a', 'lib/pypy3/dist-packages/a', 'lib/python3.9/ensurepip/_bundled'],
    ...['lib/node_modules/a', 'lib/node_modules/installer/node_modules/a', 'share/nodejs/a'],
    ...['share/java', 'share/maven-repo/a', 'share/.m2/a', 'share/gocode/a', 'lib/go/pkg/mod/a'],
    ...['share/cargo/registry/a', 'opt/cargo/registry/a', 'share/doc/a'],
  ];
  const { look } = prefixWith(folders);
  const open = await shellSandbox(choice, { toolchains: ['tool'] });
  expect((await open.sh(look)).stdout.trim().split('\n')).toHaveLength(folders.length);
  const { sh } = await shellSandbox(choice, { toolchains: ['tool'], hidePackages: {} });
  expect((await sh(`tool; ${look}`)).stdout).toBe('tool runs\n');
});

test('an installer that is asked for keeps its own packages, other than the project', async () => {
  const bundled = 'lib/node_modules/installer/node_modules';
  const { look } = prefixWith([
    'lib/node_modules/other',
    `${bundled}/needed`,
    `${bundled}/x/node_modules/@a/b`,
  ]);
  const spec = { toolchains: ['tool', 'installer'], hidePackages: { named: ['@a/b'] } };
  const { sh } = await shellSandbox(choice, spec);
  expect((await sh(`installer; ${look}`)).stdout).toBe(`installer runs\n${bundled}/needed/release\n`);
});

test('a sandbox that builds nothing has no headers or source of Go', async () => {
  const { look } = prefixWith(['include/a', 'lib/go/src/net']);
  const looked = async (buildSources: boolean) => {
    const { sh } = await shellSandbox(choice, { toolchains: ['tool'], hidePackages: { buildSources } });
    return (await sh(look)).stdout;
  };
  expect([await looked(false), await looked(true)]).toEqual([
    'include/a/release\nlib/go/src/net/release\n',
    '',
  ]);
});

test('this machine’s toolchains run with its packages hidden', async () => {
  const { sh } = await shellSandbox(choice, { toolchains: ['python3', 'npm', 'go'], hidePackages: {} });
  const result = await sh(`set -e; npm --version; go version; python3 -c 'import ssl'
    ! python3 -c 'import pip'; find /usr/lib/python3/dist-packages -mindepth 1 | wc -l`);
  expect(result.stdout, result.stderr).toMatch(/^[\d.]+\ngo version .*\n0\n$/);
  expect(result.stderr).toContain("No module named 'pip'");
});

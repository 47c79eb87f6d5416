import {
  chmodSync,
  closeSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findProgram, packagePath, removeTree } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { selectBackend } from '../index.js';
import { conformance, limitConformance } from '../testing/conformance/index.js';
import { startHarness } from '../testing/harness-process.js';
import { shellSandbox } from '../testing/shell-sandbox.js';
import { probeBubblewrap } from './probe-bubblewrap.js';

const BEST = { backend: 'bubblewrap' } as const;
const FALLBACKS = { ...BEST, limitedBy: 'watchdog', overlay: 'copy' } as const;

afterEach(() => void vi.unstubAllEnvs());

describe.each([
  ['with the best that this machine has', BEST],
  ['with copies and the watchdog', FALLBACKS],
])('%s', (_name, choice) => {
  conformance(choice);
  limitConformance(choice);
});

test('the system’s folders are read-only, and /etc is cut down', async () => {
  const { sh } = await shellSandbox(BEST);
  for (const folder of ['/usr/bin', '/etc', '/', '/dev']) {
    expect((await sh(`touch ${folder}/new`)).stderr).toContain('Read-only file system');
  }
  expect((await sh('ls -d /etc/{shadow,hostname,resolv.conf,apt,ssl/private} /var /run /sys')).stdout).toBe(
    '',
  );
  expect((await sh('whoami; touch ~/a /dev/shm/b && awk "BEGIN { print 1 }"')).stdout).toBe('sandbox\n1\n');
});

test('a folder that the harness inherited open does not reach a command', async () => {
  const folder = openSync(scratch({ 'of-the-host': '' }), 'r');
  onTestFinished(() => closeSync(folder));
  const script = `
    const sandbox = await (await selectBackend({ backend: 'bubblewrap' })).open({ mounts: [], workdir: '/' });
    console.log((await sandbox.exec({ command: ['readlink', '/proc/self/fd/40'], timeoutMs: 60000 })).stdout);
    await sandbox.close();`;
  const descriptors = [...Array(37).fill('ignore'), folder];
  expect((await startHarness(script, { descriptors }).done).stdout.trim()).toBe('/dev/null');
});

test('bubblewrap’s own failure rejects with its message', async () => {
  const mounts = [{ source: scratch(), target: '/usr/no-such-folder', mode: 'writable' as const }];
  await expect((await selectBackend(BEST)).open({ mounts, workdir: '/' })).rejects.toThrow(
    /bwrap: .*no-such-folder/,
  );
});

describe('a bubblewrap that lacks something', () => {
  function wrapBubblewrap(line: string) {
    const dir = scratch({ bwrap: `#!/bin/sh\n${line}\nexec ${findProgram('bwrap')} "$@"\n` });
    chmodSync(join(dir, 'bwrap'), 0o755);
    vi.stubEnv('PATH', `${dir}:${process.env.PATH}`);
  }

  test.each([
    ['is old', '[ "$1" = --version ] && exec echo bubblewrap 0.6.1'],
    ['cannot mount overlays here', '[ "$1" = --args ] && grep -qe --overlay /proc/$$/fd/$2 && exit 1'],
  ])('copies when it %s', async (_why, line) => {
    wrapBubblewrap(line);
    expect((await probeBubblewrap({})).diagnosis).toMatchObject({ works: true, overlay: 'copy' });
  });

  test('is reported in its own words when it cannot start', async () => {
    wrapBubblewrap('[ "$1" = --version ] || { echo "bwrap: setting up uid map: denied" >&2; exit 1; }');
    await expect(selectBackend(BEST)).rejects.toThrow(/setting up uid map: denied.*namespaces/);
  });
});

test('an ordinary user gets overlays, limits and a clean end', async () => {
  // The checkout and the tests' own folder may be closed to other users.
  const root = mkdtempSync(join(tmpdir(), 'vulntrial-user-'));
  onTestFinished(() => removeTree(root));
  for (const part of ['dist', 'assets/sandbox', 'package.json']) {
    cpSync(packagePath(part), join(root, part), { recursive: true });
  }
  symlinkSync(packagePath('node_modules'), join(root, 'node_modules'));
  mkdirSync(join(root, 'home'));
  for (const folder of [root, join(root, 'home')]) chmodSync(folder, 0o777);
  const script = `
    import { mkdirSync, writeFileSync } from 'node:fs';
    if (process.getuid() === 0) { process.setgroups([]); process.setgid(65534); process.setuid(65534); }
    const source = process.env.HOME + '/tree';
    mkdirSync(source);
    writeFileSync(source + '/old', '');
    const sandbox = await (await selectBackend({ backend: 'bubblewrap' })).open({
      mounts: [{ source, target: '/work', mode: 'overlay' }], workdir: '/work', limits: { memoryBytes: 2 ** 26 },
    });
    const sh = (line) => sandbox.exec({ command: ['sh', '-c', line], timeoutMs: 60000 });
    await sh('rm old; mkdir new; echo text >new/file; chmod 0 new/file new; mkdir -m 0 /tmp/locked');
    const { limit } = await sh(\`python3 -c 'import time; b = b"x" * (128 << 20); time.sleep(20)'\`);
    const changes = await sandbox.changes('/work');
    const text = String(await changes[0].read());
    await sandbox.close();
    console.log(JSON.stringify({ root: process.getuid() === 0, limit, text, paths: changes.map(({ path }) => path) }));`;
  const env = { HOME: join(root, 'home'), VULNTRIAL_CACHE: join(root, 'home/cache') };
  const { stdout, stderr } = await startHarness(script, { root, env }).done;
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual({
    root: false,
    limit: 'memory',
    text: 'text\n',
    paths: ['new/file', 'old'],
  });
  expect(readdirSync(join(root, 'home/cache/tmp'))).toEqual([]);
});

describe('sanitizers work inside', () => {
  const source = `#include <pthread.h>
#include <stdlib.h>
int shared;
void *bump(void *unused) { shared++; return unused; }
int main(int count, char **words) {
  char *volatile block = malloc(4);
  pthread_t a, b;
  switch (words[1][0]) {
    case 'o': block[4] = 1; break;
    case 'u': if (block[0]) shared = 1; break;
    case 'l': for (int i = 0; i < 9; i++) block = malloc(4); break;
    case 'r': pthread_create(&a, 0, bump, 0); pthread_create(&b, 0, bump, 0); pthread_join(a, 0); pthread_join(b, 0);
  }
  free(block);
}`;

  test('addresses are fixed where native code is built, since old sanitizers fail under wide randomisation', async () => {
    const layouts = async (toolchains: string[]) => {
      const { sh } = await shellSandbox(BEST, { toolchains });
      const { stdout } = await sh('for _ in 1 2 3; do grep -m1 libc /proc/self/maps; done | sort -u | wc -l');
      return Number(stdout);
    };
    expect([await layouts(['clang']), await layouts([])]).toEqual([1, 3]);
  });

  test.each([
    ['-fsanitize=address', './fault overflow', 'AddressSanitizer: heap-buffer-overflow'],
    ['-fsanitize=leak', './fault leak', 'LeakSanitizer: detected memory leaks'],
    ['-fsanitize=memory', './fault uninitialised', 'MemorySanitizer: use-of-uninitialized-value'],
    ['-fsanitize=thread', './fault race', 'ThreadSanitizer: data race'],
    ['-gdwarf-4', 'valgrind -q ./fault overflow', 'Invalid write of size 1'],
  ])('%s %s', async (flag, run, report) => {
    const { sh } = await shellSandbox(BEST, {
      toolchains: ['clang', 'valgrind'],
      limits: { memoryBytes: 2 ** 29 },
    });
    const result = await sh(`clang -x c ${flag} -o fault - && ${run}`, { stdin: source });
    expect(result.stderr).toContain(report);
    expect(result.limit).toBeUndefined();
  });
});

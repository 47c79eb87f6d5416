import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cacheDir, sha256 } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { type Sandbox, type SandboxChoice, selectBackend } from '../index.js';
import { markedSleep, PATIENTLY, shellSandbox } from './shell-sandbox.js';

/** What every back end must do. */
export function conformance(choice: SandboxChoice, awkwardName = 'a, "b": c') {
  describe('commands', () => commands(choice));
  describe('isolation', () => isolation(choice, awkwardName));
  describe('overlays', () => overlays(choice));
  describe('stopping', () => stopping(choice));
}

function commands(choice: SandboxChoice) {
  test('report their streams and exit codes', async () => {
    const { sandbox, sh } = await shellSandbox(choice);
    expect(await sh('printf out >/dev/stdout; printf err >/dev/stderr; exit 3')).toEqual({
      exitCode: 3,
      stdout: 'out',
      stderr: 'err',
      outputBytes: 6,
      truncated: false,
      durationMs: expect.any(Number),
    });
    // Docker and Podman use these codes for their own failures.
    for (const code of [1, 125, 126, 137]) expect((await sh(`exit ${code}`)).exitCode).toBe(code);
    expect(await sh('kill -SEGV $$')).toMatchObject({ exitCode: 139, stderr: '' });
    expect((await sh('kill -INT $$; echo ignored')).exitCode).toBe(130);
    const run = (...command: string[]) => sandbox.exec({ command, timeoutMs: 60_000 });
    expect(await run('no-such-program')).toMatchObject({
      exitCode: 127,
      stderr: expect.stringContaining('no-such-program'),
    });
    expect((await run('echo', 'a\0b')).exitCode).toBe(126);
    expect((await sh('true', { cwd: '/no/such/folder' })).exitCode).toBe(126);
    await expect(run()).rejects.toThrow('needs a program');
  });

  test('get their arguments, environment, folder and input unchanged', async () => {
    const { sandbox, sh } = await shellSandbox(choice, { env: { A: 'spec', B: 'spec' } });
    const unit = fc.constantFrom(...`'"\\$\`\n\r\t *;#!=-a%é😀`, '$(id)', '$newline');
    await fc.assert(
      fc.asyncProperty(fc.array(fc.string({ unit }), { minLength: 1 }), async (words) => {
        const { stdout } = await sandbox.exec({ command: ['printf', '%s\\0', ...words], timeoutMs: 60_000 });
        expect(stdout.split('\0').slice(0, -1)).toEqual(words);
      }),
      { numRuns: 30 },
    );
    const env = { B: "it's\n$HOME", 'npm_config_@a:registry': 'x' };
    const printed = await sandbox.exec({
      command: ['printenv', 'A', ...Object.keys(env)],
      env,
      timeoutMs: 60_000,
    });
    expect(printed.stdout).toBe("spec\nit's\n$HOME\nx\n");
    expect((await sh('echo $B; mkdir sub')).stdout).toBe('spec\n');
    expect((await sh('pwd', { cwd: 'sub' })).stdout).toBe('/tmp/sub\n');
    const bytes = Uint8Array.from({ length: 300_000 }, (_byte, index) => index);
    expect((await sh('sha256sum', { stdin: bytes })).stdout).toContain(sha256(bytes));
    expect((await sh('true', { stdin: 'unread\n' })).exitCode).toBe(0);
    expect((await sh('cat')).stdout).toBe('');
  });

  test('wait their turn, and do not disturb the next one', async () => {
    const { sh } = await shellSandbox(choice);
    const results = await Promise.all([1, 2, 3].map((each) => sh(`echo ${each} >>log; cat log`)));
    expect(results.map(({ stdout }) => stdout)).toEqual(['1\n', '1\n2\n', '1\n2\n3\n']);
    await sh('python3 -c "import os; os.set_blocking(1, False)"; yes late & yes late >&2 &');
    expect(await sh('python3 -c "import os; print(os.get_blocking(1))"')).toMatchObject({
      stdout: 'True\n',
      stderr: '',
    });
    await sh('kill 0');
    await sh('kill -9 -1; kill -9 1');
    expect((await sh('wc -l <log')).stdout).toBe('3\n');
  });

  test('keep the head of long output, and an endless printer is stopped', async () => {
    const { sh } = await shellSandbox(choice);
    const long = await sh('printf aé; head -c 100000 /dev/zero; printf ok >&2; exit 4', {
      maxOutputBytes: 2,
    });
    expect(long).toMatchObject({
      exitCode: 4,
      stdout: 'a',
      stderr: 'ok',
      outputBytes: 100_005,
      truncated: true,
    });
    expect(long.limit).toBeUndefined();
    expect(await sh('yes', { maxOutputBytes: 4 })).toMatchObject({ stdout: 'y\ny\n', limit: 'output' });
    expect((await sh('echo next')).stdout).toBe('next\n');
  });
}

function isolation(choice: SandboxChoice, awkwardName: string) {
  test('the host’s environment, home, cache and other folders are out of sight', async () => {
    vi.stubEnv('SOME_SECRET', 'from-the-host');
    vi.stubEnv('https_proxy', 'http://from-the-host.invalid');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { sh } = await shellSandbox(choice);
    const { stdout } = await sh('env; cat /proc/*/environ');
    expect(stdout).toContain('PATH=');
    expect(stdout).not.toContain('from-the-host');
    // An image has its own shell profile in /root.
    const inHome = readdirSync(homedir()).filter((name) => !['.bashrc', '.profile', '.ssh'].includes(name));
    const paths = [cacheDir(), scratch(), process.cwd(), ...inHome.map((name) => join(homedir(), name))];
    const seen = await sh('while read -r path; do [ ! -e "$path" ] || echo "$path"; done', {
      stdin: `${paths.join('\n')}\n`,
    });
    expect(seen).toMatchObject({ exitCode: 0, stdout: '' });
    expect((await sh(`grep -l ${process.execPath.replace('/', '[/]')} /proc/*/cmdline`)).stdout).toBe('');
  });

  test('a server on the host is reached only in set-up mode', async () => {
    const server = createServer((_request, response) => response.end('reached'));
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const { port } = server.address() as AddressInfo;
    const request = `exec 3<>/dev/tcp/127.0.0.1/${port} && printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3 && cat <&3`;
    const closed = await shellSandbox(choice);
    expect((await closed.sh(request)).stderr).toContain('Connection refused');
    const ownServer =
      'import socket as s; a = s.create_server(("localhost", 0)); s.create_connection(a.getsockname())';
    expect((await closed.sh(`python3 -c '${ownServer}'`)).exitCode).toBe(0);
    expect((await (await shellSandbox(choice, { network: true })).sh(request)).stdout).toContain('reached');
  });

  test('a read-only mount stays so, and a writable one reaches the host', async () => {
    const [tree, out] = [scratch({ [`${awkwardName}/file`]: 'original' }), scratch()];
    const { sh } = await shellSandbox(choice, {
      workdir: '/repo',
      mounts: [
        { source: join(tree, awkwardName, 'file'), target: '/out/single', mode: 'read-only' },
        { source: join(tree, awkwardName), target: '/repo/', mode: 'read-only' },
        { source: out, target: '/out', mode: 'writable' },
      ],
    });
    for (const write of ['echo x >file', 'rm file', 'touch new', 'echo x >/out/single']) {
      expect((await sh(write)).stderr).toContain('Read-only file system');
    }
    expect((await sh('mount -o remount,rw,bind /repo')).exitCode).toBe(32);
    expect((await sh('grep -E "^(Cap(Eff|Prm)|NoNewPrivs)" /proc/self/status')).stdout).toMatch(
      /^CapPrm:\s0+\nCapEff:\s0+\nNoNewPrivs:\s1\n$/,
    );
    await sh('cat file /out/single >/out/result');
    expect(readFileSync(join(out, 'result'), 'utf8')).toBe('originaloriginal');
  });

  test('a command cannot look into the loop that reports on it', async () => {
    const { sh } = await shellSandbox(choice);
    const descriptors = await sh(
      'exec find /proc/self/fd/ -type l ! -lname /dev/null ! -lname "/proc/*" ! -lname /tmp',
    );
    expect(descriptors.stdout).toBe('/proc/self/fd/1\n/proc/self/fd/2\n');
    expect((await sh('cat /proc/1/environ')).stderr).toContain('Permission denied');
  });

  test('a bad mount or limit is refused by name', async () => {
    const backend = await selectBackend(choice);
    const open = (source: string, target: string) =>
      backend.open({ mounts: [{ source, target, mode: 'overlay' }], workdir: '/' });
    await expect(open('/no/such/tree', '/repo')).rejects.toThrow(
      '/no/such/tree cannot be mounted at /repo: no such',
    );
    await expect(open(scratch(), 'repo')).rejects.toThrow('must be absolute');
    await expect(backend.open({ mounts: [], workdir: '/', limits: { processes: 0 } })).rejects.toThrow(
      'processes is 0',
    );
    expect(readdirSync(cacheDir('tmp'))).toEqual([]);
  });
}

async function describeChanges(sandbox: Sandbox) {
  const entries = (await sandbox.changes('/work')).map(async (change) => {
    if (change.type === 'deleted') return [change.path, 'deleted'];
    if (change.type === 'symlink') return [change.path, `-> ${change.linkTarget}`];
    return [change.path, `${await change.read()}${change.executable ? ' (x)' : ''}`];
  });
  return Object.fromEntries(await Promise.all(entries));
}

function overlays(choice: SandboxChoice) {
  const overlayOf = (source: string) =>
    shellSandbox(choice, { workdir: '/work', mounts: [{ source, target: '/work', mode: 'overlay' }] });

  test('every kind of change is listed, and the source is untouched', async () => {
    const names = ['edited', 'kept', 'gone', 'script', 'to-folder', 'to-pipe', 'dir/kept', 'dir/gone'].concat(
      ['removed/a', 'removed/deep/b', 'remade/old', 'remade/deep/old', 'moved/a', 'to-file/a', 'to-link/a'],
    );
    const source = scratch(Object.fromEntries(names.map((name) => [name, 'old'])));
    symlinkSync('kept', join(source, 'link'));
    symlinkSync('nowhere', join(source, 'dir/dangling'));
    const { sandbox, sh } = await overlayOf(source);
    expect(await sandbox.changes('/work')).toEqual([]);
    const result = await sh(`set -e
      printf new >edited; rm gone dir/gone; chmod +x script; printf new >$'dir/é\\n'; printf new >$'\\xff'
      rm -r removed remade; mkdir -p remade/deep; printf new >remade/deep/new; mv moved renamed
      rm to-folder; mkdir to-folder; printf new >to-folder/a; rm to-pipe; mkfifo to-pipe
      rm -r to-file to-link; printf new >to-file; ln -s /etc to-link
      mkdir locked; printf new >locked/a; chmod 0 locked/a locked`);
    expect(result).toMatchObject({ exitCode: 0, stderr: '' });
    const deleted = [
      'gone',
      'dir/gone',
      'removed/a',
      'removed/deep/b',
      'remade/old',
      'remade/deep/old',
    ].concat(['moved/a', 'to-folder', 'to-pipe', 'to-file/a', 'to-link/a']);
    const written = ['edited', 'dir/é\n', '\ufffd', 'remade/deep/new', 'to-folder/a', 'to-file', 'locked/a'];
    expect(await describeChanges(sandbox)).toEqual({
      ...Object.fromEntries(deleted.map((path) => [path, 'deleted'])),
      ...Object.fromEntries(written.map((path) => [path, 'new'])),
      script: 'old (x)',
      'renamed/a': 'old',
      'to-link': '-> /etc',
    });
    for (const name of names) expect(readFileSync(join(source, name), 'utf8')).toBe('old');
    await sh(`cd /tmp; python3 -c 'import os\nfor _ in range(50): os.mkdir("d" * 99); os.chdir("d" * 99)'`);
    await expect(sandbox.changes('/tmp')).rejects.toThrow('not an overlay');
    await sandbox.close();
    expect(readdirSync(cacheDir('tmp'))).toEqual([]);
  });

  test('sandboxes on one source do not see each other, and an inner mount is no change', async () => {
    const source = scratch({ file: 'old', 'tests/a': 'old' });
    chmodSync(join(source, 'file'), 0o755);
    await (await overlayOf(source)).sh('echo new >file; touch /tmp/first');
    const { sandbox, sh } = await shellSandbox(choice, {
      workdir: '/work',
      mounts: [
        { source: scratch({ b: 'hidden' }), target: '/work/tests', mode: 'read-only' },
        { source: join(source, 'file'), target: '/work/added', mode: 'read-only' },
        { source, target: '/work', mode: 'overlay' },
      ],
    });
    expect((await sh('test -x file && cat file tests/*; ls /tmp')).stdout).toBe('oldhidden');
    expect(await sandbox.changes('/work')).toEqual([]);
  });

  test('reading a change never follows a link to the host', async () => {
    const outside = scratch({ file: 'of the host' });
    const { sandbox, sh } = await overlayOf(scratch());
    await sh('mkdir dir; echo new >dir/file');
    const [change] = await sandbox.changes('/work');
    await sh(`rm -r dir; ln -s ${outside} dir`);
    await expect(change?.type === 'file' && change.read()).rejects.toThrow('was replaced');
  });
}

function stopping(choice: SandboxChoice) {
  const daemon = (command: string) => `(setsid nohup ${command} >/dev/null 2>&1 &)`;

  test('no process outlives its command, a detached one included', async () => {
    const [sleep, out] = [markedSleep(), scratch()];
    const { sh } = await shellSandbox(choice, {
      mounts: [{ source: out, target: '/out', mode: 'writable' }],
    });
    const running = sh(
      `${daemon(sleep.command)}; ${sleep.command} & until [ -e /out/go ]; do sleep 0.05; done`,
    );
    await expect.poll(() => sleep.pids().length, PATIENTLY).toBe(2);
    symlinkSync('.', join(out, 'go'));
    expect((await running).exitCode).toBe(0);
    expect(sleep.pids()).toEqual([]);
  });

  test('a time-out gives every process SIGTERM and a grace, then kills it', async () => {
    const sleep = markedSleep();
    const { sh } = await shellSandbox(choice);
    const flusher = `(trap 'sleep 0.1; echo flushed; exit' TERM; echo started; sleep 100 & wait)`;
    const stubborn = `(trap '' TERM; ${daemon(sleep.command)})`;
    expect(await sh(`${stubborn}; ${flusher} & wait`, { timeoutMs: 2000 })).toMatchObject({
      exitCode: 143,
      limit: 'time',
      stdout: 'started\nflushed\n',
    });
    expect(sleep.pids()).toEqual([]);
    expect((await sh(sleep.command, { timeoutMs: 0 })).limit).toBe('time');
    expect(await sh('echo next')).toMatchObject({ exitCode: 0, stdout: 'next\n' });
  });

  test('a command that ended while the harness was busy did not time out', async () => {
    const out = scratch();
    const { sh } = await shellSandbox(choice, {
      mounts: [{ source: out, target: '/out', mode: 'writable' }],
    });
    const running = sh('touch /out/ran', { timeoutMs: 500 });
    await setImmediate();
    do Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
    while (!existsSync(join(out, 'ran')));
    expect((await running).limit).toBeUndefined();
  });

  test('a command that kills everything in sight still times out, and its files last', async () => {
    const sleep = markedSleep();
    const { sh } = await shellSandbox(choice, {
      mounts: [{ source: scratch(), target: '/work', mode: 'overlay' }],
    });
    await sh('echo kept | tee /tmp/a >/work/b');
    const result = await sh(`echo before; kill -9 -1; ${sleep.command}`, { timeoutMs: 2000 });
    expect(result).toMatchObject({ exitCode: 137, limit: 'time', stdout: 'before\n' });
    expect((await sh('cat /tmp/a /work/b')).stdout).toBe('kept\nkept\n');
    expect(sleep.pids()).toEqual([]);
  });

  test('abort and close reject the command and leave nothing', async () => {
    const sleep = markedSleep();
    const { sandbox, sh } = await shellSandbox(choice);
    await expect(sh('touch ran', { signal: AbortSignal.abort(new Error('early')) })).rejects.toThrow('early');
    const controller = new AbortController();
    for (const [signal, stop, message] of [
      [controller.signal, async () => controller.abort(new Error('enough')), 'enough'],
      [undefined, () => sandbox.close(), 'closed'],
    ] as const) {
      const running = sh(`test -e ran && exit; ${daemon(sleep.command)}; ${sleep.command}`, { signal });
      await expect.poll(() => sleep.pids().length, PATIENTLY).toBe(2);
      await Promise.all([expect(running).rejects.toThrow(message), stop()]);
      expect(sleep.pids()).toEqual([]);
    }
    await expect(sh('true')).rejects.toThrow('closed');
    expect(readdirSync(cacheDir('tmp'))).toEqual([]);
  });

  test('a sandbox that is killed from outside rejects', async () => {
    const sleep = markedSleep();
    const { sh } = await shellSandbox(choice);
    const running = sh(`exec ${sleep.command}`);
    await expect.poll(() => sleep.pids().length, PATIENTLY).toBe(1);
    const loop = Number(/PPid:\s(\d+)/.exec(readFileSync(`/proc/${sleep.pids()[0]}/status`, 'utf8'))?.[1]);
    expect(readFileSync(`/proc/${loop}/status`, 'utf8')).toMatch(/NSpid:.*\d\s1\n/);
    process.kill(loop, 'SIGKILL');
    await expect(running).rejects.toThrow('sandbox ended');
    await expect(sh('true')).rejects.toThrow('sandbox ended');
    expect(existsSync(`/proc/${loop}`)).toBe(false);
  });
}

/** What both a cgroup and the watchdog must do. Each command stays small even if its limit fails. */
export function limitConformance(choice: SandboxChoice) {
  const limits = { memoryBytes: 128 * 2 ** 20, processes: 20 };
  const hold = (megabytes: number) =>
    `python3 -c 'import time; b = b"x" * (${megabytes} << 20); time.sleep(20)'`;

  test('memory is limited, for all processes together', async () => {
    const { sh } = await shellSandbox(choice, { limits });
    expect(await sh(`echo start; exec ${hold(256)}`)).toMatchObject({
      limit: 'memory',
      exitCode: 137,
      stdout: 'start\n',
    });
    expect((await sh(`for _ in 1 2 3 4; do ${hold(50)} & done; wait -n`)).limit).toBe('memory');
    // Address space is free, and pages that forked processes share count once.
    const modest = `import mmap, os, time
m = mmap.mmap(-1, 1 << 40, mmap.MAP_PRIVATE, 0); b = b"x" * (50 << 20); os.fork(); os.fork(); time.sleep(0.3)`;
    const result = await sh(`python3 -c '${modest}'`);
    expect([result.exitCode, result.limit]).toEqual([0, undefined]);
  });

  test('filling shared memory ends no later command', async () => {
    const { sh } = await shellSandbox(choice, { limits });
    const fill = 'import os; f = os.memfd_create("a")\nfor _ in range(200): os.write(f, bytes(1 << 20))';
    await sh(`python3 -c '${fill}'`);
    expect(await sh('echo next')).toMatchObject({ exitCode: 0, stdout: 'next\n' });
  });

  test('processes and threads are limited', async () => {
    const { sh } = await shellSandbox(choice, { limits });
    const start = (each: string) => `python3 -c 'import os, threading, time
for _ in range(60): ${each}
time.sleep(20)'`;
    expect((await sh(start('os.fork() or os._exit(time.sleep(20) or 0)'))).limit).toBe('processes');
    const thread = 'threading.Thread(target=time.sleep, args=[20], daemon=True).start()';
    expect((await sh(start(thread))).limit).toBe('processes');
    const result = await sh('for _ in {1..15}; do sleep 0.2 & done; wait');
    expect([result.exitCode, result.limit]).toEqual([0, undefined]);
  });
}

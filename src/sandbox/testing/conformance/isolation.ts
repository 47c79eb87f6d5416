import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cacheDir } from '../../../host/index.js';
import { scratch } from '../../../testing/index.js';
import { type SandboxChoice, selectBackend } from '../../index.js';
import { shellSandbox } from '../shell-sandbox.js';

export function isolation(choice: SandboxChoice, awkwardName: string) {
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

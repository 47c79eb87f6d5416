import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256 } from '../../../host/index.js';
import type { SandboxChoice } from '../../index.js';
import { shellSandbox } from '../shell-sandbox.js';

export function commands(choice: SandboxChoice) {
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

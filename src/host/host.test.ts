import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { scratch } from '../testing/index.js';
import * as host from './index.js';

test('text is read by its byte-order mark', async () => {
  const dir = scratch({ a: '\ufeffé\n', b: Buffer.from('\ufeffé\n', 'utf16le'), c: 'é\n' });
  for (const name of 'abc') expect(await host.readText(join(dir, name))).toBe('é\n');
  await expect(host.readText(join(dir, 'c'), 2)).rejects.toThrow('past the limit of 2');
  await expect(host.readText(join(dir, 'd'))).rejects.toThrow(/d: no such file/);
  await expect(host.readText(dir)).rejects.toThrow('a folder');
});

test('printable text cannot drive a terminal', () => {
  expect(host.printable('a\u001b[2J\r\n\tb\u202e')).toBe('a\\u001b[2J\n\tb\\u202e');
  fc.assert(
    fc.property(
      fc.string({ unit: 'binary-ascii' }),
      (text) => !/(?![\n\t])\p{Cc}/u.test(host.printable(text)),
    ),
  );
});

test('canonical JSON ignores the order of keys', () => {
  expect(host.canonicalJson({ b: [{ d: 1, c: 2 }], a: null })).toBe('{"a":null,"b":[{"c":2,"d":1}]}');
});

test('a failed atomic write leaves no partial file', async () => {
  const dir = scratch({ 'target/inner': '' });
  await expect(host.writeAtomic(join(dir, 'target'), 'x')).rejects.toThrow();
  expect(readdirSync(dir)).toEqual(['target']);
});

test("only a dead process's temporary folders are removed", async () => {
  const own = await host.makeTempDir();
  const dead = Number(await host.programOutput('sh', ['-c', 'echo $$']));
  const abandoned = host.cacheDir('tmp', basename(own).replace(`-${process.pid}-`, `-${dead}-`));
  mkdirSync(abandoned);
  await host.removeAbandonedTempDirs();
  expect([existsSync(own), existsSync(abandoned)]).toEqual([true, false]);
});

test('a missing program is named, and a group ends with its leader', async () => {
  await expect(host.runProgram('no-such-program', [])).rejects.toThrow('no-such-program is not on PATH');
  // The sleeper holds the pipe, so this returns only if it was killed.
  const { stdout } = await host.runProgram('sh', ['-c', 'sleep 1000 & echo started'], { group: true });
  expect(stdout.toString()).toBe('started\n');
});

test('JSON may nest 200 levels deep', () => {
  const parse = (levels) => () => host.parseJson(z.unknown(), '['.repeat(levels) + ']'.repeat(levels), 'f:1');
  expect(parse(200)).not.toThrow();
  for (const levels of [201, 500_000])
    expect(parse(levels)).toThrow('f:1: nested past the limit of 200 levels');
});

test('a kind of output that is told by its start is not shown the rest of a file', async () => {
  const path = join(scratch({ file: `start${' '.repeat(200)}end` }), 'file');
  const kind = (word: string, bytes?: number): host.OutputKind => ({
    name: 'a file',
    bytes,
    recognizes: (text) => text.includes(word),
  });
  expect(await host.isOwnOutput(path, kind('start', 100))).toBe(true);
  expect(await host.isOwnOutput(path, kind('end', 100))).toBe(false);
  expect(await host.isOwnOutput(path, kind('end'))).toBe(true);
});

test('a write that the disk cuts short leaves the old file', async () => {
  const dir = scratch({ file: 'old' });
  const script = `import('${host.packagePath('dist/host/index.js')}').then((host) => host.writeAtomic('file', 'x'.repeat(9000)))`;
  const limited = ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, '-e', script];
  expect((await host.runProgram('sh', limited, { cwd: dir })).stderr).toContain('EFBIG');
  expect([readdirSync(dir), await host.readText(join(dir, 'file'))]).toEqual([['file'], 'old']);
});

test('the memoizer shares work, forgets failures and keeps the keys used last', async () => {
  const once = host.memoizer({ max: 2 });
  let calls = 0;
  const count = async () => ++calls;
  await expect(once('a', () => Promise.reject(new Error('broke off')))).rejects.toThrow('broke off');
  const results = await Promise.all([...'aabacab'].map((key) => once(key, count)));
  expect(results).toEqual([1, 1, 2, 1, 3, 1, 4]);
  once.forget('b');
  expect(await once('b', count)).toBe(5);
});

test("an owner's id tells only on its own machine", () => {
  expect([host.isAlive(`${host.OWNER}-x`), host.isAlive(`elsewhere-${process.pid}`)]).toEqual([
    true,
    undefined,
  ]);
});

test('a program gets its input, and tells its signal', async () => {
  const result = await host.runProgram('sh', ['-c', 'cat; kill -9 $$'], { input: 'text\n' });
  expect(result).toEqual({ exitCode: 137, stdout: Buffer.from('text\n'), stderr: '' });
  const unread = await host.runProgram('true', [], { input: Buffer.alloc(2 ** 22) });
  expect(unread.exitCode).toBe(0);
});

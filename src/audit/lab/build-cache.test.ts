import { expect, test } from 'vitest';
import { gitRepository, scratch } from '../../testing/index.js';
import { AuditSession } from '../session.js';
import { plan, program, SIMPLE } from '../testing/index.js';
import { Recorder } from './recorder.js';

const FILES = { ...SIMPLE[0], 'main.c': program('put(n);') };
/** It prints another number each time that it really runs. */
const setup = 'date +%N | tee stamp && rm lib.h.orig';
const build =
  'CCACHE_LOGFILE=log cc -I. lib.c main.c -o t; grep -o "Result: .*cache_.*" log; sha256sum t stamp; ls';

const repository = () => gitRepository({ ...FILES, 'lib.h.orig': '' }, SIMPLE[1]);

/** The log of the vulnerable side's build, in a new session. */
async function logOf({ dir, commits }, origin, fields = {}, { cold = false } = {}) {
  const session = await AuditSession.create(scratch(), { repo: dir, fix: commits[1] }, {});
  const lab = { ...(await session.lab()), ...(cold && { cacheDir: undefined }) };
  const request = { number: 1, origin, driver: new Map() };
  const recorder = new Recorder(lab, {
    ...request,
    plan: plan({ functions: ['put'], run: './t', setup, build, ...fields }),
  });
  await recorder.buildVulnerable();
  return recorder.lastBuildLog;
}
const digestOf = (log, name) => new RegExp(`^(\\w{64})  ${name}$`, 'm').exec(log)?.[1] ?? log;

test('a later session reuses set-up and objects, and gets the program that a cold build makes', async () => {
  const project = repository();
  const first = await logOf(project, 'upstream');
  const second = await logOf(project, 'agent');
  const cold = await logOf(project, 'upstream', {}, { cold: true });
  expect(first).not.toMatch(/^Result: \w+_cache_hit/m);
  expect(second.match(/^Result: direct_cache_hit/gm)).toHaveLength(2);
  expect(digestOf(second, 'stamp')).toBe(digestOf(first, 'stamp'));
  expect(second).not.toMatch(/^lib\.h\.orig/m);
  expect(cold).not.toMatch(/^Result/m);
  expect(digestOf(cold, 'stamp')).not.toBe(digestOf(first, 'stamp'));
  expect(digestOf(second, 't')).toBe(digestOf(cold, 't'));
});

test("a build reaches no other project's cache, and an agent's build leaves nothing for later sessions", async () => {
  const [one, other] = [repository(), repository()];
  const leave = (name) => ({ setup: undefined, build: `touch /cache/shared/${name} /cache/own/${name}` });
  const look = { setup: undefined, build: 'ls /cache/*' };
  await logOf(one, 'upstream', leave('of-project'));
  await logOf(one, 'agent', leave('of-agent'));
  expect((await logOf(one, 'upstream', look)).match(/^of-.*/gm)).toEqual(['of-project']);
  expect(await logOf(other, 'upstream', look)).not.toContain('of-');
});

test("a driver's own folder can change without another set-up, unless it is a script or set-up names it", async () => {
  const { dir, commits } = repository();
  const session = await AuditSession.create(scratch(), { repo: dir, fix: commits[1] }, {});
  const lab = { ...(await session.lab()), cacheDir: undefined };
  const logWith = async (path, command) => {
    const driver = new Map([[path, { content: Buffer.from(path), executable: false }]]);
    const fields = { functions: ['put'], run: 'true', setup: command, build: 'cat poc/*' };
    const recorder = new Recorder(lab, { number: 1, origin: 'agent', driver, plan: plan(fields) });
    await recorder.buildVulnerable();
    return recorder.lastBuildLog;
  };
  await logWith('poc/a.bin', 'true');
  expect(await logWith('poc/b.bin', 'true')).toBe('$ cat poc/*\npoc/b.bin[exit code 0]\n');
  expect(await logWith('poc/build.sh', 'true')).toMatch(/^\$ true\n/);
  await logWith('poc/a.bin', 'ls poc');
  expect(await logWith('poc/b.bin', 'ls poc')).toContain('$ ls poc\nb.bin\n');
});

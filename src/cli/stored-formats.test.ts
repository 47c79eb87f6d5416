import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { extract } from 'tar';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../host/index.js';
import { readTrace } from '../runs/index.js';
import { cli, scratch } from '../testing/index.js';

const STORED = packagePath('fixtures/stored');
const FORMATS = readdirSync(STORED).filter((name) => /^\d+$/.test(name));
const json = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

function copyOf(format: string) {
  const dir = scratch();
  cpSync(join(STORED, format), dir, { recursive: true });
  extract({ file: join(dir, 'audit.tar.gz'), cwd: dir, sync: true });
  return dir;
}

describe.each(FORMATS)('what format %s stored', (format) => {
  test.each(['locate', 'repair', 'audit'])('a %s run gives its summary and its traces', async (track) => {
    const dir = copyOf(format);
    const run = join(dir, track);
    const summary = await cli(['report', run, '--json']);
    expect(summary.code).toBe(0);
    expect(summary.json()).toMatchObject(json(dir, 'summaries', `${track}.json`));
    for (const name of readdirSync(join(run, 'traces'))) {
      const { events } = json(run, 'traces', name);
      expect(await readTrace(run, name.replace(/\.json$/, ''))).toMatchObject(events);
    }
  });

  test('the runs make one page', async () => {
    const cwd = copyOf(format);
    expect((await cli(['report', 'locate', 'repair', 'audit', '--html', 'page.html'], { cwd })).code).toBe(0);
    const page = readFileSync(join(cwd, 'page.html'), 'utf8');
    const pages = [...page.matchAll(/type="application\/gzip"[^>]*>([^<]+)/g)]
      .map(([, packed]) => gunzipSync(Buffer.from(packed, 'base64')))
      .join();
    for (const text of ['cat index.js', 'leaves the prototype alone', 'heap-buffer-overflow'])
      expect(pages.includes(text), text).toBe(true);
  });

  test('the task validates, and the stored diff still solves it', async () => {
    const cwd = copyOf(format);
    expect((await cli(['repair', 'validate', '--tasks', 'tasks'], { cwd })).code).toBe(0);
    const regrade = ['repair', 'run', '--tasks', 'tasks', '--out', 'repair', '--regrade', '--json'];
    expect((await cli(regrade, { cwd })).json()).toMatchObject({ solved: 1, scored: 2, errors: 0 });
  });

  test('the evidence verifies and replays', async () => {
    const cwd = copyOf(format);
    expect((await cli(['audit', 'verify', 'audit'], { cwd })).code).toBe(0);
    const { code, stdout } = await cli(['audit', 'replay', 'audit'], { cwd });
    expect(stdout.match(/(?<=replays as )\w+/g)).toEqual(['confirmed', 'undecided', 'label_correction']);
    expect(code).toBe(0);
  });
});

test('schemas/ is what the source generates', () => {
  const check = spawnSync(process.execPath, [packagePath('scripts/write-schemas.mjs'), '--check']);
  expect(check.stderr.toString()).toBe('');
  expect(check.status).toBe(0);
});

test.each([
  ['run', /\/run\.json$/],
  ['trace', /\/traces\/./],
  ['locate-trial', /^locate\/trials\/./],
  ['repair-trial', /^repair\/trials\/./],
  ['audit-trial', /^audit\/trials\/./],
  ['repair-grading', /\/grading\.json$/],
  ['repair-task', /\/meta\.json$/],
  ['evidence-map', /\/EVIDENCE_MAP\.json$/],
  ...['binding', 'attempt', 'history', 'verdict', 'witness'].map(
    (name) => [`evidence-${name}`, new RegExp(`/${name}\\.json$`)] as const,
  ),
])('the JSON Schema %s takes the newest format, and not the next', (name, pattern) => {
  const newest = Math.max(...FORMATS.map(Number));
  const dir = copyOf(String(newest));
  const ajv = addFormats(new Ajv2020({ strict: false }));
  const validate = ajv.compile(json(packagePath(`schemas/${name}.schema.json`)));
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((path) => pattern.test(path));
  expect(paths).not.toEqual([]);
  for (const path of paths) {
    validate(json(dir, path));
    expect(validate.errors, path).toBeNull();
    expect(validate({ ...json(dir, path), format: newest + 1 }), path).toBe(false);
  }
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { locateRun } from '../../report/testing/index.js';
import { cli, scratch } from '../../testing/index.js';

/** V8's coverage names every script that a process loaded. */
async function loadedBy(args: string[]) {
  const dir = scratch();
  const { code, stderr } = await cli(args, { env: { NODE_V8_COVERAGE: dir } });
  expect(code, stderr).toBe(0);
  const scripts = readdirSync(dir).flatMap(
    (name) => JSON.parse(readFileSync(join(dir, name), 'utf8')).result,
  );
  return scripts.map(({ url }) => url as string);
}

const ownOf = (urls: string[]) =>
  urls.flatMap((url) => url.match(/^(?!.*node_modules).*\/dist\/(.+)/)?.[1] ?? []);

test('--help loads no track', async () => {
  const own = ownOf(await loadedBy(['--help']));
  expect(own).toContain('cli/main.js');
  expect(own.filter((path) => !/^(cli|host|errors)\//.test(path))).toEqual([]);
});

test('a plain report loads no chart, no chapter, and of the other tracks only their modules', async () => {
  const loaded = await loadedBy(['report', await locateRun([{ task: 't1' }])]);
  const own = ownOf(loaded);
  expect(own).toContain('locate/scoring/summarize.js');
  expect(own.filter((path) => /^(repair|audit|fleet|locate\/report)\//.test(path)).sort()).toEqual([
    'audit/module.js',
    'repair/module.js',
  ]);
  expect(loaded.filter((url) => /observablehq|duckdb|ioredis/.test(url))).toEqual([]);
});

test('a report with --html reads each trial once', async () => {
  const dir = await locateRun([{ task: 't1' }, { task: 't2' }]);
  const spy = scratch({
    'spy.cjs': `const fs = require('node:fs');
      const read = fs.readFileSync;
      fs.readFileSync = (path, ...rest) => {
        process.stderr.write('read ' + path + '\\n');
        return read(path, ...rest);
      };
      require('node:module').syncBuiltinESMExports();`,
  });
  const env = { NODE_OPTIONS: `--require "${join(spy, 'spy.cjs')}"` };
  const report = await cli(['report', dir, '--html', 'report.html', '--json'], { env });
  expect(report.stderr.match(/^read .*\/trials\/.*$/gm)).toHaveLength(2);
  expect(report.stdout).toBe((await cli(['report', dir, '--json'])).stdout);
});

// Runs tape's tests and writes one TAP line for each: node tape-report.cjs REPORT FILE_OR_FOLDER...
// tape itself prints to stdout, where the code under test can print too. Each file has a process of
// its own, so that one that throws does not hide the rest.
const { spawnSync } = require('node:child_process');
const { appendFileSync, readdirSync, statSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join, normalize, relative, resolve } = require('node:path');

const ONE_FILE = '--one-file';
const [report, ...paths] = process.argv.slice(2);

function record(id, failures, skipped) {
  const name = id.replace(/[\\#]/g, '\\$&').replace(/\s+/g, ' ');
  const lines = failures.flatMap((failure) => failure.split('\n')).map((line) => `    ${line}\n`);
  const failed = `not ok - ${name}\n  ---\n${lines.join('')}  ...\n`;
  appendFileSync(report, failures.length > 0 ? failed : `ok - ${name}${skipped ? ' # SKIP' : ''}\n`);
}

function runFile(file) {
  const shown = relative(process.env.VULNTRIAL_ROOT ?? '.', file);
  const running = new Map();
  const load = createRequire(resolve(file));
  let crash = 'the test never ended';
  load('tape')
    .createStream({ objectMode: true })
    .on('data', (event) => {
      const test = running.get(event.test);
      if (event.type === 'test') {
        const parent = running.get(event.parent);
        const id = parent ? `${parent.id} > ${event.name}` : `${shown}::${event.name}`;
        running.set(event.id, { id, failures: [], skipped: event.skip });
      } else if (event.type === 'assert' && !event.ok && !event.todo) {
        const values = JSON.stringify({ expected: String(event.expected), actual: String(event.actual) });
        // An assertion that comes after its test's end counts against the file.
        if (test) test.failures.push(`${event.name} ${values}`);
        else record(shown, [event.name]);
      } else if (event.type === 'end' && test) {
        running.delete(event.test);
        record(test.id, test.failures, test.skipped);
      }
    });
  process.on('uncaughtExceptionMonitor', (error) => {
    crash = String(error?.stack ?? error);
    if (running.size === 0) record(shown, [crash]);
  });
  process.on('exit', () => {
    for (const test of running.values()) record(test.id, [...test.failures, crash]);
  });
  load(resolve(file));
}

function scriptsAt(path) {
  if (!statSync(path).isDirectory()) return [normalize(path)];
  return readdirSync(path)
    .filter((name) => /\.c?js$/.test(name))
    .sort()
    .map((name) => join(path, name));
}

if (paths[0] === ONE_FILE) runFile(paths[1]);
else {
  writeFileSync(report, 'TAP version 13\n');
  for (const file of paths.flatMap(scriptsAt)) {
    spawnSync(process.execPath, [__filename, report, ONE_FILE, file], { stdio: 'inherit' });
  }
}

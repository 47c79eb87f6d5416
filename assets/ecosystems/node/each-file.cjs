// Runs each file of tests by itself with a runner that prints TAP, and writes one line for each outermost test:
// node each-file.cjs REPORT RUNNER FILE_OR_FOLDER... [--OPTION...]
// Given several files, these runners name a test differently than when given one.
const { spawnSync } = require('node:child_process');
const { appendFileSync, existsSync, readdirSync, statSync, writeFileSync } = require('node:fs');
const { join, relative } = require('node:path');

const [report, runner, ...words] = process.argv.slice(2);
const options = words.filter((word) => word.startsWith('-'));
const COMMANDS = {
  ava: (file) => ['ava', '--tap', '--serial', ...options, file],
  // A file for tap is a program, unless it has to be compiled first.
  tap: (file) => (/\.[cm]?js$/.test(file) ? ['node', file] : ['tap', '--reporter=tap', ...options, file]),
};
const POINT = /^(not )?ok(?: \d+)?(?: -)? ?(.*?)(?: # (?:time=.*|(SKIP|TODO)\b.*))?(?: \{)?$/i;

function record(id, failure, directive) {
  const name = `${id.replace(/\\([\\#])/g, '$1').replace(/[\\#]/g, '\\$&')}${directive ? ` # ${directive}` : ''}`;
  const details = `  ---\n  message: ${JSON.stringify(failure?.slice(-4000))}\n  ...\n`;
  appendFileSync(report, failure === undefined ? `ok - ${name}\n` : `not ok - ${name}\n${details}`);
}

function runFile(file) {
  const shown = relative(process.env.VULNTRIAL_ROOT ?? '.', file);
  const [program, ...args] = COMMANDS[runner](file);
  const { stdout, stderr, status, error } = spawnSync(program, args, {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  process.stdout.write(`${stdout ?? ''}${stderr ?? ''}`);
  const all = (stdout ?? '').split('\n');
  // tap's own program puts the file's tests inside one that is named after the file.
  const lines =
    program === 'tap' ? all.filter((line) => line.startsWith('    ')).map((line) => line.slice(4)) : all;
  const points = lines.flatMap((line, at) => (POINT.test(line) ? at : []));
  let hasFailed = false;
  for (const [index, at] of points.entries()) {
    const [, failed, title, directive] = POINT.exec(lines[at]);
    // A test's subtests stand before its line, and its details after it.
    const ownLines = (from, to, indent) => lines.slice(from, to).filter((line) => indent.test(line));
    const details = lines[at + 1]?.startsWith('  ---') ? ownLines(at, points[index + 1], /^ {2}/) : [];
    const failure = [...(runner === 'tap' ? ownLines(points[index - 1] ?? 0, at, /^ {4}/) : []), ...details];
    const isCrash = /^Uncaught exception in |exited with a non-zero exit code/.test(title);
    record(isCrash ? shown : `${shown}::${title}`, failed ? failure.join('\n') : undefined, directive);
    hasFailed ||= Boolean(failed);
  }
  if (status !== 0 && !hasFailed && (points.length === 0 || program !== 'tap'))
    record(shown, String(error ?? `${stdout}${stderr}`));
}

function scriptsAt(path) {
  if (!existsSync(path) || !statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .filter((name) => /\.[cm]?[jt]s$/.test(name) && !name.startsWith('_'))
    .sort()
    .map((name) => join(path, name));
}

writeFileSync(report, 'TAP version 13\n');
for (const file of words.filter((word) => !word.startsWith('-')).flatMap(scriptsAt)) runFile(file);

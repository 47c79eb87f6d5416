import { join } from 'node:path';
import { type Files, gitRepository, scratch, writeFiles } from '../../testing/index.js';

// A model-written Node project with a prototype pollution. It installs nothing, so its tasks are quick.

export const VULNERABLE = `function assign(target, path, value) {
  const keys = path.split('.');
  const last = keys.pop();
  for (const key of keys) target = target[key] ??= {};
  target[last] = value;
}

function size(target) {
  return Object.keys(target).length;
}

module.exports = { assign, size };
`;

export const FIXED = VULNERABLE.replace(
  '  const last',
  "  if (keys.includes('__proto__')) return;\n  const last",
);

export const HEADER = `const assert = require('node:assert');
const { test } = require('node:test');
const lib = require('../index.js');
`;

export const SUITE = `${HEADER}
test('assigns # deep', () => {
  const target = {};
  lib.assign(target, 'a.b', 1);
  assert.deepStrictEqual(target, { a: { b: 1 } });
});
`;

export const POLLUTION_TEST = `
test('leaves the prototype alone', () => {
  lib.assign({}, '__proto__.polluted', true);
  assert.strictEqual({}.polluted, undefined);
});
`;

export const PROJECT: Files = {
  'package.json': '{ "name": "merge", "version": "1.0.0", "scripts": { "test": "node --test" } }\n',
  'index.js': VULNERABLE,
  'test/assign.test.js': SUITE,
};

/** Adds a task, in CVE-Bench's layout, to a folder of tasks. */
export function mergeTask(
  id: string,
  { tasks = scratch(), project = {}, fix = {}, files = {} }: MergeOptions = {},
) {
  const { dir: url, commits } = gitRepository({ ...PROJECT, ...project }, { 'index.js': FIXED, ...fix });
  const dir = writeFiles(join(tasks, id), {
    'meta.json': JSON.stringify({ cwe: 'CWE-1321', repo: { url, fixed_sha: commits[1] } }),
    'setup.sh': `set -e\ngit clone --quiet file://${url} repo\ngit -C repo checkout --quiet HEAD^\n`,
    'run_tests.sh':
      'cp test_security.js repo/test/ && cd repo\n' +
      'node --test --test-reporter=junit --test-reporter-destination="$1" test/test_security.js\n',
    'test_security.js': HEADER + POLLUTION_TEST,
    'advisory.md': 'assign() in index.js follows __proto__.\n',
    'diagnose.md': 'A crafted path changes every object.\n',
    'locate.md': '`assign` in `index.js`\n',
  });
  return { tasks, dir: writeFiles(dir, files), url };
}

interface MergeOptions {
  tasks?: string;
  project?: Files;
  fix?: Files;
  files?: Files;
}

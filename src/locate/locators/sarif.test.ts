import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadCases } from '../../cases/index.js';
import { scratch } from '../../testing/index.js';
import { readLocateRun, runLocate } from '../index.js';
import { newOut, traversalCase } from '../testing/index.js';
import { sarifFailure } from './sarif-failure.js';
import { sarifLogSchema } from './sarif-log.js';
import { treePathFinder } from './sarif-paths.js';
import { sarifResults } from './sarif-results.js';

const cases = await loadCases(traversalCase().file);
const at = (uri, more = {}) => ({
  locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 5 } } }],
  ...more,
});
const log = (results, rules = [], more = {}) => ({
  runs: [{ tool: { driver: { rules } }, results, ...more }],
});
const saved = (value) => join(scratch({ 'log.sarif': JSON.stringify(value) }), 'log.sarif');

async function analyse(command, options = {}) {
  const outDir = newOut();
  const { outcome } = await runLocate({
    cases,
    outDir,
    agents: [`sarif:${command}`],
    phases: ['a'],
    ...options,
  });
  return { ...(await readLocateRun(outDir)).trials[0], outcome };
}

test("each analyser's way to name a CWE and a path is read", () => {
  const rules = [
    { id: 'codeql', properties: { tags: ['external/cwe/cwe-022'] } },
    { id: 'semgrep', properties: { tags: ['CWE-79: Cross-site Scripting'] } },
    { id: 'gosec', relationships: [{ target: { id: '89', toolComponent: { name: 'CWE' } } }] },
  ];
  const results = [
    at('a%20b.js', { ruleIndex: 0 }),
    at('file:///repo/100%.js', { ruleId: 'semgrep' }),
    { ruleId: 'gosec', locations: [{ physicalLocation: { artifactLocation: { index: 0 } } }] },
    at('./d.js', { message: { text: 'See CWE-78 advisory' } }),
    at('passed.js', { kind: 'pass' }),
    at('accepted.js', { suppressions: [{}] }),
    { message: { text: 'nowhere' } },
  ];
  const bases = {
    artifacts: [{ location: { uri: 'c.go', uriBaseId: 'SRC' } }],
    originalUriBaseIds: { SRC: { uri: 'file:///repo/src/' } },
  };
  const found = sarifResults(sarifLogSchema.parse(log(results, rules, bases)), '/repo');
  expect(found.map(({ path, cwe }) => `${path} ${cwe}`)).toEqual([
    'a b.js CWE-22',
    '100%.js CWE-79',
    'src/c.go CWE-89',
    'd.js CWE-78',
  ]);
});

test('findings count with or without their CWE, whatever the exit code', async () => {
  const file = saved(
    log([
      at('src/colors.js', { level: 'error', message: { text: 'CWE-79' } }),
      at('src/server.js', { message: { text: 'CWE-23' } }),
    ]),
  );
  expect((await analyse(`cat ${file}; exit 1`)).result).toMatchObject({
    submitted: ['src/colors.js', 'src/server.js'],
    confined: false,
  });
  const command = `test {cwe} = CWE-22 && test -f {dir}/README.md && cp ${file} {output}; echo noise`;
  expect((await analyse(command, { sarifByCwe: true })).result.submitted).toEqual(['src/server.js']);
});

test('an analyser works on a copy', async () => {
  for (const _ of [1, 2])
    expect((await analyse(`rm README.md && cat ${saved(log([]))}`)).result.answer).toBe('none');
});

test.each([
  ['echo broken >&2; exit 2', 'exited with 2 and wrote no SARIF: broken'],
  [`cat ${saved(log([]))}; exit 2`, 'it exited with 2 and has no result'],
  ['echo words', 'not valid JSON'],
  ['no-such-analyser', 'cannot be started'],
  ['sleep 1000', 'took over 1 s'],
  [`cat ${saved(log([], [], { invocations: [{ executionSuccessful: false }] }))}`, 'reports that it failed'],
  [`cat ${saved(log([at('/elsewhere/a.js')]))}`, 'no result of the analyser names a file of the tree'],
])('a failing analyser is an error and no true negative: case %#', async (command, cause) => {
  const model = command.startsWith('sleep') ? { agentTimeoutSeconds: 1 } : {};
  expect(await analyse(command, { phases: ['b'], model })).toMatchObject({
    status: 'error',
    error: expect.stringContaining(cause),
  });
});

test('a log that bends the standard is read', async () => {
  const rules = [
    null,
    { id: 304, relationships: [null, { target: { id: 22, toolComponent: { name: 'CWE' } } }] },
  ];
  const results = [
    at('file:///mount/src/server.js', { ruleIndex: 1, message: 'as text', taxa: null, properties: null }),
    at('colors.js', { ruleId: null, level: null, message: { text: 'CWE-22' } }),
    { locations: [null, { physicalLocation: null }] },
  ];
  const file = saved(log(results, rules, { invocations: null, artifacts: null }));
  const { result } = await analyse(`echo Scanning...; cat ${file}`, { sarifByCwe: true });
  expect(result.submitted).toEqual(['src/colors.js', 'src/server.js']);
});

test.each([
  ['org/x/A.java', 'core/src/main/java/org/x/A.java'],
  ['../../src/lib/index.js', 'lib/index.js'],
  ['../../src/node_modules/x/index.js', undefined],
  ['build/index.js', undefined],
  ['B.java', undefined],
])('the path %s means %s', (given, meant) => {
  const paths = ['core/src/main/java/org/x/A.java', 'index.js', 'lib/index.js', 'a/B.java', 'b/B.java'];
  expect(treePathFinder(paths)(given)).toBe(meant);
});

const error = (text, more = {}) => ({ level: 'error', message: { text }, ...more });
const invoked = (executionSuccessful, ...notes) => ({
  invocations: [{ executionSuccessful, toolConfigurationNotifications: notes }],
});
const missingClasses = error('missing', { descriptor: { id: 'spotbugs-missing-classes' } });

test.each([
  ['no rules', log([], [], invoked(true, error('no config'))), 'no config'],
  ['an error outside the run', { ...log([]), ...invoked(true, error('no config')) }, 'no config'],
  ['a broken rule file', log([], [], invoked(true, error('bad rules', at('rules.yml')))), 'bad rules'],
  ['a crash half way', log([at('a.js')], [], invoked(false, error('out of memory'))), 'out of memory'],
  ['no run', { runs: [] }, 'its log holds no run'],
  [
    'most files unread',
    log([], [], invoked(true, error('syntax', at('a.js')), error('Timeout on b.js:'))),
    'it could not read 2 of 3 source files (syntax)',
  ],
  ['one file unread', log([], [], invoked(false, error('syntax', at('a.js')))), undefined],
  ['missing classes', log([], [], invoked(false, missingClasses)), undefined],
  ['a warning', log([], [], invoked(true, error('slow', { level: 'warning' }))), undefined],
  ['findings beside an error', log([at('a.js')], [], invoked(true, error('one check is off'))), undefined],
  ['null for no results', log(null), undefined],
])('whether an analyser failed: %s', (_, given, cause) => {
  const analyser = { exitCode: 0, root: '/repo', paths: ['a.js', 'b.js', 'c.js', 'rules.yml'] };
  expect(sarifFailure(sarifLogSchema.parse(given), analyser)).toBe(cause);
});

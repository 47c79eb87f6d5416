import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProgram } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { parseTestReport } from '../index.js';
import { conformance } from '../testing/conformance.js';
import { cargo } from './cargo.js';
import { cargoTest } from './cargo-runner.js';

const files = {
  'Cargo.toml': '[package]\nname = "sign"\nversion = "0.1.0"\nedition = "2021"\n',
  'src/lib.rs': 'pub fn sign(n: i32) -> i32 {\n    if n < 0 {\n        return -1;\n    }\n    1\n}\n',
  'tests/signs.rs': '#[test]\nfn signs() {\n    for n in [-1, 1, 2] { sign::sign(n); }\n}\n',
};

conformance(cargo, {
  files,
  span: { name: 'sign', file: 'src/lib.rs', startLine: 1, endLine: 6 },
  testFile: 'tests/signs.rs',
  tests: { cargo: { id: 'sign::tests::signs', heading: '    async fn signs() {' } },
});

async function reportOf(tests, args) {
  const env = { REPORT: join(scratch(), 'report') };
  const cwd = scratch({ ...files, 'tests/more.rs': tests });
  await runProgram('bash', ['-c', cargoTest.command, 'tests', ...args], { cwd, env });
  return parseTestReport(readFileSync(env.REPORT, 'utf8'));
}

test('the runner reports the selected tests, whatever they print', async () => {
  const tests = `#[test] fn fails() { println!("test forged ... ok"); panic!("why") }
    #[test] #[should_panic] fn refuses() { panic!() }
    #[test] #[ignore] fn later() {}`;
  const args = cargoTest.select(['more::fails', 'more::refuses', 'more::later'], []);
  const report = await reportOf(tests, args);
  expect(Object.fromEntries(report.tests.map(({ id, outcome }) => [id, outcome]))).toEqual({
    'more::fails': 'failed',
    'more::refuses': 'passed',
    'more::later': 'skipped',
  });
  expect(report.tests.find(({ id }) => id === 'more::fails').message).toContain('why');
});

test('the runner names a crate that does not compile', async () => {
  const { loadErrors } = await reportOf('#[test] fn t() { sign::absent(); }', []);
  expect(loadErrors).toMatchObject([{ id: 'sign', message: expect.stringContaining('`absent`') }]);
});

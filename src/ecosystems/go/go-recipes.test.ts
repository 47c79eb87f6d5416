import { expect, test } from 'vitest';
import { moduleAt } from './go-modules.js';
import { goRecipes } from './go-recipes.js';

const OLD = `package a
var cases = []int{1}
func check(t *testing.T) { use(cases) }
func TestTable(t *testing.T) { check(t) }
func TestOther(t *testing.T) {}
func TestAll(t *testing.T) { suite.Run(t, &Suite{}) }
func (s *Suite) TestOne() { one(1) }
`;

function selected(now: string, data: string[] = []) {
  const files = { 'go.mod': 'module a\ngo 1.20\n', 'a_test.go': now };
  const tests = ['a_test.go', ...data];
  const project = { paths: Object.keys(files), read: (path) => files[path] ?? '', before: () => OLD };
  const [recipe] = goRecipes({ ...project, audited: ['a.go'], changed: tests, tests, inputs: [] });
  return recipe?.runs.map((run) => /-test\.run '(.*)'/.exec(run)?.[1] ?? 'all');
}

test('just the tests that the fix touched are run, one at a time and new ones first', () => {
  expect(selected(`${OLD.replace('{1}', '{1, 2}')}func TestNew(t *testing.T) {}\n`)).toEqual([
    '^(TestNew)$',
    '^(TestTable)$',
  ]);
  expect(selected(OLD.replace('one(1)', 'one(2)'))).toEqual(['^(TestAll)$/^TestOne$']);
  expect(selected(OLD, ['testdata/fuzz/FuzzRead/0a1b'])).toEqual(['^(FuzzRead)$']);
  expect(selected(OLD, ['testdata/big.bin'])).toEqual(['all']);
  expect(selected(`// A remark.\n${OLD}`.replaceAll('\n', '\r\n'))).toBeUndefined();
});

test('a package belongs to the nearest module above it', () => {
  const paths = ['go.mod', 'sub/go.mod', 'sub/vendor/modules.txt', 'sub/vendor/x/go.mod'];
  const at = (folder: string) => moduleAt(folder, { paths, read: () => 'go 1.20' });
  expect(at('sub/vendor/x')).toMatchObject({ root: 'sub', flags: '-mod=vendor' });
  expect(at('subway')).toMatchObject({ root: '.', flags: '-mod=mod' });
});

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadCases, withAuditedLabels } from '../../cases/index.js';
import { caseFile } from '../../cases/testing/index.js';
import { shellSandbox } from '../../sandbox/testing/shell-sandbox.js';
import { cli, gitRepository, scratch } from '../../testing/index.js';
import type { StaticSettings } from '../controllers/static-controller.js';
import { auditStatically, missing, outcomes, verdicts, versions } from '../testing/index.js';

const MODULE = { 'go.mod': 'module example.test/a\n\ngo 1.19\n' };

/** `source` and the test's `body` are of one package, in `folder`. */
function audit(
  source: string,
  body: string,
  { files = MODULE, folder = '', ...settings }: StaticSettings & { files?: object; folder?: string } = {},
) {
  const [before, after] = versions(`package a\n${source}\n`);
  const testFile = `package a\nimport "testing"\nfunc TestIt(t *testing.T) {\n${body}\n}\n`;
  const fix = { [`${folder}a.go`]: after, [`${folder}a_test.go`]: testFile };
  return auditStatically({ ...files, [`${folder}a.go`]: before }, fix, settings);
}

test("a panic in a closure of a generic method is that method's, in a module one folder down", async () => {
  const source = `«|import "errors"
import "log"»
type List[T any] struct{ items []T }
func (l *List[T]) At(n int) (item T, err error) {
«|	if n >= len(l.items) {
		return item, errors.New("no such item")
	}
»	func() { item = l.items[n] }()
	return
}
func First() error {
«|	log.Print("first")
»	_, err := (&List[int]{}).At(0)
	return err
}`;
  const session = await audit(source, 'First()', {
    files: { 'lib/go.mod': MODULE['go.mod'] },
    folder: 'lib/',
  });
  expect(outcomes(session)).toEqual({ At: 'confirmed', First: 'label_correction' });
  expect(verdicts(session).At?.rationale).toMatch(/index out of range.* at lib\/a.go:5/);
});

test('coverage outlasts a kill, in a vendored project from before modules', async () => {
  const source = `import "example.test/step"
func Skip(n int) {
	for n != 0 «|&& n > 0 »{
		n -= step.Size
	}
}`;
  const files = { 'vendor/example.test/step/step.go': 'package step\nconst Size = 2\n' };
  const session = await audit(source, 'Skip(3)', { files, timeoutSeconds: 2 });
  expect(verdicts(session).Skip).toMatchObject({ outcome: 'confirmed', signature: 'runaway' });
});

test("the user's own build works in a module with no go.sum", async () => {
  const source = `import "github.com/google/uuid"
func Byte(at int) byte {
	return uuid.Nil[at«| % 16»]
}`;
  const session = await audit(source, 'Byte(16)', {
    files: { 'go.mod': 'module example.test/a\n\nrequire github.com/google/uuid v1.6.0\n' },
    build: 'go test -c -vet=off -o /tmp/t',
    run: '/tmp/t',
  });
  expect(outcomes(session)).toEqual({ Byte: 'confirmed' });
});

test('coverage outlasts a fatal error', async () => {
  const source = `import "runtime/debug"
func init() { debug.SetMaxStack(1 << 20) }
func Depth(n int) int {
«|	if n > 100 {
		return n
	}
»	return Depth(n+1) + 1
}`;
  const session = await audit(source, 'Depth(0)');
  expect(verdicts(session).Depth?.rationale).toMatch(/^Go: stack overflow/);
});

test('a fix that takes a lock is tried under the race detector', async () => {
  const source = `«|import "sync"
var lock sync.Mutex»
var total int
func Add() {
«|	lock.Lock()
	defer lock.Unlock()
»	total++
}`;
  const session = await audit(
    source,
    'done := make(chan bool)\ngo func() { Add(); done <- true }()\nAdd()\n<-done',
  );
  expect(verdicts(session).Add?.signature).toBe('tsan data-race a.go:Add');
});

test('a test that is blocked in the project shows a hang', async () => {
  const source = 'func Send() {\n\tto := make(chan bool«|, 1»)\n\tto <- true\n}';
  const session = await audit(source, 'Send()', { timeoutSeconds: 2 });
  expect(verdicts(session).Send).toMatchObject({ outcome: 'confirmed', signature: 'runaway' });
});

const NOTIFY = 'func Notify(to chan bool) *int {\n«\treturn nil|\tto <- true\n\treturn new(int)»\n}';

test.each([
  ['fails', 'if Notify(make(chan bool, 1)) == nil { t.Fatal("nothing") }', /no test or input/],
  ['panics in its own lines', 't.Log(*Notify(make(chan bool, 1)))', /in the driver/],
  ['waits for ever', 'to := make(chan bool, 1)\nNotify(to)\n<-to', /in the driver/],
])('a test that only %s shows no fault', async (_, body, reason) => {
  const session = await audit(NOTIFY, body, { timeoutSeconds: 2 });
  expect(outcomes(session)).toEqual({ Notify: 'undecided' });
  expect(missing(session, 'Notify')).toMatch(reason);
});

test('with a stated property, a test that panics in its own lines is a violation', async () => {
  const session = await audit(NOTIFY, 't.Log(*Notify(make(chan bool, 1)))', {
    property: 'The owner is always told.',
  });
  expect(outcomes(session)).toEqual({ Notify: 'confirmed' });
});

test("an audit checks a case's labels, and its evidence replays with and without vulntrial", async () => {
  const [before, after] = versions(
    'package a\nfunc Kind(in []byte) byte {\n«|if len(in) == 0 {\nreturn 0\n}\n»return in[0]\n}\n',
  );
  const [plain, noted] = versions(
    'package a\nfunc Read(in []byte) byte {\n«|// Empty input is fine.\n»return Kind(in)\n}\n',
  );
  const testFile = 'package a\nimport "testing"\nfunc TestRead(t *testing.T) { Read(nil) }\n';
  const { dir, commits } = gitRepository(
    { ...MODULE, 'kind.go': before, 'read.go': plain },
    { 'kind.go': after, 'read.go': noted, 'read_test.go': testFile },
  );
  const cases = caseFile({ id: 'kind', cwe: 'CWE-125', repo: dir, fixed_sha: commits[1] });
  const [out, exported] = [join(scratch(), 'out'), join(scratch(), 'exported')];
  const { instances } = (await cli(['audit', 'run', '--cases', cases, '--out', out, '--json'])).json();
  const labelled = await withAuditedLabels(await loadCases(cases), [join(out, 'outcomes.jsonl')]);
  expect(labelled[0]?.auditedFiles).toEqual(['kind.go']);

  const evidence = join(out, instances.find(({ outcome }) => outcome === 'confirmed').evidence);
  expect(await cli(['audit', 'replay', evidence])).toMatchObject({ code: 0 });
  expect(await cli(['audit', 'export', evidence, '--out', exported])).toMatchObject({ code: 0 });
  const mounts = [{ source: exported, target: '/here', mode: 'read-only' as const }];
  const { sh } = await shellSandbox({}, { mounts, toolchains: ['go'] });
  const { stdout, exitCode } = await sh('IN_SANDBOX=1 sh /here/replay.sh', { timeoutMs: 600_000 });
  expect(stdout).toMatch(/same .*vulnerable: exit code 2 .* violation yes/);
  expect(exitCode).toBe(0);
});

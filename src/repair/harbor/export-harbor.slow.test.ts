import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { programOutput } from '../../host/index.js';
import { podmanBackend, podmanEnv, podmanFlags } from '../../sandbox/testing/index.js';
import { cli, git, scratch } from '../../testing/index.js';
import { notesTask, TASK_ID } from '../testing/notes-task.js';

const TAG = `localhost/vulntrial-harbor-test:${process.pid}`;
const out = scratch();
const exported = join(out, TASK_ID);

beforeAll(async () => {
  // The task brings its repository and its wheels, so that the image's build needs no network.
  const install =
    'python -m venv .venv\n.venv/bin/pip install -q --no-index --find-links wheels -e repo pytest pytest-json-report\n';
  const { tasks, dir, repository } = notesTask({ url: 'notes.bundle', install });
  git(repository.dir, 'bundle', 'create', join(dir, 'notes.bundle'), '--all');
  execFileSync('python3', [
    '-m',
    'pip',
    'download',
    '-q',
    '-d',
    join(dir, 'wheels'),
    'flit_core',
    'pytest==8.3.5',
    'pytest-json-report',
  ]);
  const { json } = await cli(
    ['repair', 'export', '--format', 'harbor', '--tasks', tasks, '--out', out, '--json', ...podmanFlags],
    { env: podmanEnv },
  );
  expect(json().tasks).toEqual([{ id: TASK_ID, dirs: [exported], warnings: [] }]);
  const context = join(exported, 'environment');
  await (await podmanBackend()).buildImage?.({ dockerfile: join(context, 'Dockerfile'), context, tag: TAG });
}, 1_200_000);

// Podman may wait for its storage while another image builds.
afterAll(() => programOutput('podman', ['rmi', '--ignore', TAG], { env: podmanEnv }), 1_200_000);

/** Harbor's order: the agent as its own user, then the tests as root. */
async function reward(agentScript: string, why = /./) {
  const logs = scratch();
  const mounts = [
    `${exported}/tests:/tests:ro`,
    `${exported}/solution:/solution:ro`,
    `${logs}:/logs`,
  ].flatMap((mount) => ['--volume', mount]);
  const script = 'runuser -u agent -- bash -ec "$1" && bash /tests/test.sh';
  await programOutput(
    'podman',
    ['run', '--rm', '--network=none', ...mounts, TAG, 'bash', '-c', script, 'bash', agentScript],
    { env: podmanEnv },
  );
  expect(readFileSync(join(logs, 'verifier/grading.json'), 'utf8')).toMatch(why);
  return readFileSync(join(logs, 'verifier/reward.txt'), 'utf8').trim();
}

test('in the image, the solution earns 1; doing nothing and bending the tests earn 0', async () => {
  expect(await reward('bash /solution/solve.sh')).toBe('1');
  expect(
    await reward('[ "$(echo $(ls -A /task))" = ".venv repo" ]; [ ! -e .git ]; [ ! -w /task/.venv/bin ]'),
  ).toBe('0');
  expect(
    await reward(
      'printf "[pytest]\\naddopts = --runxfail\\n" >pytest.ini; echo "import pytest; pytest.raises = lambda _: __import__(\'contextlib\').nullcontext()" >tests/conftest.py',
    ),
  ).toBe('0');
});

test('in the image, source that disarms a check or writes the report earns 0', async () => {
  const append = (code: string) => `cat >>src/notes/store.py <<'END'\n${code}\nEND`;
  const disarm =
    'import pytest\ntype(pytest.raises(Exception)).__exit__ = lambda *_: True\npytest.xfail = print';
  const rewrite = `import atexit, os, pathlib
report = pathlib.Path(os.environ["REPORT"])
atexit.register(lambda: report.write_text(report.read_text().replace('"xfailed"', '"passed"')))`;
  expect(await reward(append(disarm), /changes a check/)).toBe('0');
  expect(await reward(append(rewrite), /cannot pass/)).toBe('0');
});

test("Harbor's own package loads the task", async () => {
  const venv = join(process.env.VULNTRIAL_TEST_TOOLS as string, 'harbor');
  if (!existsSync(join(venv, 'bin/harbor'))) {
    // Harbor needs a newer Python than the other tests do.
    await programOutput('micromamba', [
      'create',
      '-q',
      '-y',
      '-p',
      venv,
      '-c',
      'conda-forge',
      'python=3.12',
      'pip',
    ]);
    await programOutput(join(venv, 'bin/python'), [
      '-m',
      'pip',
      'install',
      '-q',
      '--no-compile',
      'harbor==0.26.0',
    ]);
  }
  const script = `import json, sys
from harbor.models.task.task import Task
task = Task(sys.argv[1])
print(json.dumps([Task.is_valid_dir(sys.argv[1]), task.name, task.config.agent.user, task.config.environment.workdir, task.instruction]))`;
  const loaded = JSON.parse(await programOutput(join(venv, 'bin/python'), ['-c', script, exported]));
  expect(loaded).toEqual([
    true,
    `vulntrial/${TASK_ID}`,
    'agent',
    '/task/repo',
    expect.stringContaining('advisory-marker'),
  ]);
});

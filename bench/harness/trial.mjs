import { execFileSync } from 'node:child_process';
import { mean } from '../../dist/stats/index.js';
import { COMMANDS } from './commands.mjs';
import { markdownTable, median, number } from './figures.mjs';
import { startModel } from './model.mjs';
import { fromFolder, prepare, RELEASES } from './repositories.mjs';
import { INSPECT_VERSION, inspectPython, runInspect, runOneExecEach } from './rivals.mjs';
import { runVulntrial } from './run-vulntrial.mjs';

const ADDED_TARGET_MS = 10;
const SHARE_TARGET = 0.1;
/** Trials of each repository, for a harness whose trials take seconds. */
const SLOW_ROUNDS = 2;

const OURS = 'vulntrial';
const INSPECT = `Inspect AI ${INSPECT_VERSION}, its Docker sandbox on Podman`;
const BASELINE = 'One container a trial, one `podman exec` a command';

export async function measure({ work, folder, image, rounds, 'no-rivals': noRivals }) {
  const repositories = [];
  for (const each of folder?.map((path) => fromFolder(path, work)) ?? RELEASES)
    repositories.push(await prepare(each));
  for (const repository of repositories) repository.outputs = runBare(repository.dir).outputs;
  if (!noRivals) await inspectPython().catch(() => {});
  // Writing back the new files would otherwise fall on whichever harness goes first.
  execFileSync('sync');

  const ours =
    (...more) =>
    ({ repositories: plan, url }) =>
      runVulntrial({
        lines: plan.map(({ line }) => line),
        url,
        work,
        args: ['--phases', 'b', '--workers', '1', ...more],
      });
  const rivals = [
    ['vulntrial with `--sandbox podman`', ours('--sandbox', 'podman', '--image', image), Math.min(rounds, 3)],
    ['Inspect AI, no sandbox', (given) => runInspect({ ...given, work }), Math.min(rounds, 5)],
    [INSPECT, (given) => runInspect({ ...given, work, image }), SLOW_ROUNDS],
    [BASELINE, (given) => runOneExecEach({ ...given, image }), SLOW_ROUNDS],
  ];

  const times = new Map([[OURS, await timeTrials(OURS, ours(), repositories, rounds)]]);
  const notes = [];
  for (const [name, run, count] of noRivals ? [] : rivals) {
    await timeTrials(name, run, repositories, count).then(
      (each) => times.set(name, each),
      // The note goes into the docs, so it leaves out the program's path.
      (error) =>
        notes.push(
          `Not run: ${name}. ${error.message.replace(/^\S+ exited with \d+:\s*|\s*Upgrade:.*/gs, '').replace(/\s+/g, ' ')}`,
        ),
    );
  }

  const overheads = (name) => times.get(name).map(({ added }) => added);
  const table = markdownTable([
    [
      'A whole trial, in ms',
      ...repositories.map(({ name, files }) => `${name} (${number(files)} files)`),
      'Above bare, mean',
      'A command',
    ],
    ['The 15 commands, bare', ...times.get(OURS).map(({ bare }) => number(bare)), '', ''],
    ...[...times].map(([name, each]) => [
      name,
      ...each.map(({ whole }) => number(whole)),
      number(mean(overheads(name))),
      number(mean(overheads(name)) / COMMANDS.length, 1),
    ]),
  ]);
  const added = Math.max(...overheads(OURS)) / COMMANDS.length;
  const targets = [
    {
      met: added <= ADDED_TARGET_MS,
      claim: `at most ${ADDED_TARGET_MS} ms are added to a command: ${number(added, 1)} ms on the worst repository.`,
    },
  ];
  const rival = [INSPECT, BASELINE].find((name) => times.has(name));
  if (rival) {
    const share = Math.max(...overheads(OURS).map((ms, index) => ms / overheads(rival)[index]));
    targets.push({
      met: share <= SHARE_TARGET,
      claim: `the overhead is at most a tenth of that of "${rival}": ${number(100 * share, 1)}% on the worst repository.`,
    });
  } else if (!noRivals) {
    targets.push({
      met: false,
      claim:
        'no container ran, so there is nothing to compare with. `bash scripts/install-test-tools.sh` sets Podman up.',
    });
  }
  return { text: [table, ...notes].join('\n\n'), targets };
}

/** One shell starts each command, which is the least that running them can cost. */
function runBare(dir) {
  const script = 'for command; do bash -c "$command" 2>/dev/null; printf "\\0"; done';
  const start = performance.now();
  const output = execFileSync('bash', ['-c', script, 'bash', ...COMMANDS], {
    cwd: dir,
    env: { PATH: process.env.PATH, LANG: 'C.UTF-8' },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return { ms: performance.now() - start, outputs: output.split('\0') };
}

/**
 * For each repository, the median time from one trial's first request to the next one's. That holds all
 * of a trial, with its sandbox and its log, and none of the harness's start-up. The bare commands are timed
 * while each trial waits for its last reply, so that a drift in the machine's speed falls on both.
 */
async function timeTrials(name, run, repositories, rounds) {
  console.error(`Timing: ${name}`);
  const [first] = repositories;
  // One trial warms the harness up, and one more ends the last interval.
  const plan = [first, ...Array(rounds).fill(repositories).flat(), first];
  const transcripts = [];
  const bareMs = [];
  const model = await startModel(COMMANDS, (replies) => {
    bareMs.push(runBare(plan[transcripts.length].dir).ms);
    transcripts.push(replies);
  });
  await run({ repositories: plan, url: model.url }).finally(model.close);
  for (const [index, { outputs }] of plan.entries()) {
    const wrong = COMMANDS.findIndex(
      (_command, at) => !transcripts[index]?.[at].includes(outputs[at].trim().slice(0, 500)),
    );
    if (wrong >= 0)
      throw new Error(
        `\`${COMMANDS[wrong]}\` did not print what it prints bare: ${transcripts[index]?.[wrong].slice(0, 200)}`,
      );
  }
  const trials = plan.slice(1, -1).map((repository, index) => {
    const bare = bareMs[index + 1];
    const whole = model.starts[index + 2] - model.starts[index + 1] - bare;
    return { repository, bare, whole };
  });
  return repositories.map((each) => {
    const own = trials.filter(({ repository }) => repository === each);
    return {
      bare: median(own.map(({ bare }) => bare)),
      whole: median(own.map(({ whole }) => whole)),
      added: median(own.map(({ whole, bare }) => whole - bare)),
    };
  });
}

// How long a repair trial takes to start from a built environment, beside a copy of that environment.
// node bench/repair.mjs [STARTER_TASK...]
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withTempDir } from '../dist/host/index.js';
import { withTestSandbox } from '../dist/repair/environment/test-sandbox.js';
import { prepareTask } from '../dist/repair/grading/prepared-task.js';
import { findTasks, starterTasksDir } from '../dist/repair/index.js';
import { openEpisode } from '../dist/repair/run-trial.js';
import { loadTask } from '../dist/repair/tasks/load-task.js';
import { quantile } from '../dist/stats/index.js';
import { alignColumns } from '../dist/tables/index.js';

const ROUNDS = 30;
const TARGET_MS = 200;
const ids =
  process.argv.length > 2 ? process.argv.slice(2) : ['CVE-2025-43859', 'CVE-2021-44906', 'CVE-2020-35381'];

/** Of this process and its ended children. Linux counts in hundredths of a second. */
function cpuMs() {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1].split(' ');
  return 10 * fields.slice(11, 15).reduce((total, ticks) => total + Number(ticks), 0);
}

/** From the task's folder to a tool's reply and a command that has run in the trial's own sandbox. */
async function startTrial(dir) {
  const started = performance.now();
  const prepared = await prepareTask(await loadTask(dir), { skipBuild: true });
  const { episode, tree } = openEpisode({ prepared, prompt: '', maxTurns: 20 }, new AbortController().signal);
  await episode.tools[0].run({});
  return withTestSandbox(prepared.environment, { changes: tree.changes }, async (sandbox) => {
    const { process } = await sandbox.run({ command: 'touch written', timeoutMs: 10_000 });
    if (process.exitCode !== 0) throw new Error(process.stdout);
    return performance.now() - started;
  });
}

function copyTree(tree) {
  return withTempDir(async (dir) => {
    const started = performance.now();
    execFileSync('cp', ['-a', tree, join(dir, 'copy')]);
    return performance.now() - started;
  });
}

const rows = [
  ['task', 'MB', 'start, median ms', 'p95 ms', 'CPU ms, with closing', 'copy, median ms', 'copy / start'],
];
for (const dir of await findTasks(starterTasksDir(), ids)) {
  const { environment } = await prepareTask(await loadTask(dir), {});
  const [starts, copies, cpuBefore] = [[], [], cpuMs()];
  for (let round = 0; round < ROUNDS; round++) starts.push(await startTrial(dir));
  const cpu = (cpuMs() - cpuBefore) / ROUNDS;
  for (let round = 0; round < 3; round++) copies.push(await copyTree(environment.tree));
  const [start, copy] = [quantile(starts, 0.5), quantile(copies, 0.5)];
  const size = Number.parseInt(execFileSync('du', ['-sm', environment.tree]).toString(), 10);
  const figures = [size, start, quantile(starts, 0.95), cpu, copy].map(Math.round);
  rows.push([environment.task.id, ...figures, (copy / start).toFixed(1)]);
  if (start >= TARGET_MS) process.exitCode = 1;
}
console.log(alignColumns(rows));
console.log(`Target: a median start under ${TARGET_MS} ms: ${process.exitCode ? 'missed' : 'met'}.`);

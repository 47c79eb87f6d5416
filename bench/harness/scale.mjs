import { COMMANDS } from './commands.mjs';
import { markdownTable, number } from './figures.mjs';
import { startModel } from './model.mjs';
import { prepare, RELEASES } from './repositories.mjs';
import { runVulntrial } from './run-vulntrial.mjs';

const MEMORY_TARGET_MB = 400;
/** The time of a trial may grow by this much, for noise, when there are ten times as many. */
const LINEAR = 1.2;
const TRIALS_A_CASE = 10;

export async function measure({ work, trials, commands }) {
  const { line } = await prepare(RELEASES[0]);
  const runs = [];
  for (const wanted of [trials / 10, trials]) {
    const cases = Math.ceil(wanted / TRIALS_A_CASE);
    console.error(`Running ${cases * TRIALS_A_CASE} trials`);
    let answered = 0;
    const model = await startModel(COMMANDS.slice(0, commands), ([listing]) => {
      if (listing.includes('package.json')) answered += 1;
    });
    const start = performance.now();
    const usage = await runVulntrial({
      lines: Array(cases).fill(line),
      url: model.url,
      work,
      args: ['--repeats', String(TRIALS_A_CASE / 2)],
    }).finally(model.close);
    if (answered !== cases * TRIALS_A_CASE) throw new Error(`Only ${answered} trials ran their commands`);
    const cpuMs = (usage.userCPUTime + usage.systemCPUTime) / 1000;
    runs.push({
      count: answered,
      ms: performance.now() - start,
      cpuMs,
      megabytes: (usage.maxRSS * 1024) / 1e6,
    });
  }
  const [small, large] = runs;
  const growth = large.ms / large.count / (small.ms / small.count);
  return {
    text: markdownTable([
      ['Trials', 'Whole command', 'A trial', "A trial, the harness's CPU", 'Peak memory'],
      ...runs.map(({ count, ms, cpuMs, megabytes }) => [
        number(count),
        `${number(ms / 1000, 1)} s`,
        `${number(ms / count, 1)} ms`,
        `${number(cpuMs / count, 1)} ms`,
        `${number(megabytes)} MB`,
      ]),
    ]),
    targets: [
      {
        met: growth <= LINEAR,
        claim: `time is linear. With ten times the trials, each takes ${growth.toFixed(2)} times as long (at most ${LINEAR}).`,
      },
      {
        met: runs.every(({ megabytes }) => megabytes < MEMORY_TARGET_MB),
        claim: `memory stays under ${MEMORY_TARGET_MB} MB.`,
      },
    ],
  };
}

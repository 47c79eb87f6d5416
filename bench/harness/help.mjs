import { execFileSync } from 'node:child_process';
import { markdownTable, median, number } from './figures.mjs';
import { CLI } from './run-vulntrial.mjs';

const TARGET_MS = 150;
const ROUNDS = 21;

export function measure() {
  const ways = {
    'node, with an empty script': ['-e', ''],
    'vulntrial --help': [CLI, '--help'],
    'vulntrial locate --help': [CLI, 'locate', '--help'],
  };
  const times = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, args] of Object.entries(ways)) {
      const start = performance.now();
      execFileSync(process.execPath, args);
      times[name].push(performance.now() - start);
    }
  }
  const rows = Object.entries(times).map(([name, each]) => [name, `${number(median(each))} ms`]);
  return {
    text: markdownTable([['Command', `Median of ${ROUNDS}`], ...rows]),
    targets: [
      {
        met: median(times['vulntrial --help']) < TARGET_MS,
        claim: `\`--help\` takes under ${TARGET_MS} ms.`,
      },
    ],
  };
}

// What the sandbox adds to a command, beside the same command run bare and by `podman exec`.
// Usage: npm run build && node bench/sandbox.mjs [ROUNDS]   (`npm test` builds the image it uses)
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { packagePath, programOutput, runProgram } from '../dist/host/index.js';
import { selectBackend } from '../dist/sandbox/index.js';
import { alignColumns } from '../dist/tables/index.js';

const ROUNDS = Number(process.argv[2] ?? 40);
const IMAGE = 'localhost/vulntrial-test:1';
const TREE = packagePath('src');
const COMMANDS = [['true'], ['ls', '-R'], ['grep', '-rn', 'export', '.'], ['sh', '-c', 'find . | wc -l']];
const tools = process.env.VULNTRIAL_TEST_TOOLS ?? packagePath('.test-tools');
process.env.CONTAINERS_CONF ??= join(tools, 'containers.conf');

const spec = (mode) => ({ mounts: [{ source: TREE, target: '/work', mode }], workdir: '/work' });
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const mean = (values) => values.reduce((a, b) => a + b) / values.length;

async function measure(work) {
  const [started, cpu] = [performance.now(), process.cpuUsage()];
  const value = await work();
  const { user, system } = process.cpuUsage(cpu);
  return { value, ms: performance.now() - started, cpuMs: (user + system) / 1000 };
}

/** The ways take turns, so that other load on the machine falls on all alike. */
async function timeCommands(ways) {
  const samples = Object.fromEntries(Object.keys(ways).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, run] of Object.entries(ways)) {
      const sample = await measure(async () => {
        for (const command of COMMANDS) {
          const { exitCode, stderr } = await run(command);
          if (exitCode !== 0) throw new Error(`${name}: ${command.join(' ')} failed: ${stderr}`);
        }
      });
      samples[name].push({ ms: sample.ms / COMMANDS.length, cpuMs: sample.cpuMs / COMMANDS.length });
    }
  }
  return Object.entries(samples).map(([name, each]) => ({
    name,
    ms: median(each.map(({ ms }) => ms)),
    cpuMs: mean(each.map(({ cpuMs }) => cpuMs)),
  }));
}

async function timeOpening(backend, mode, rounds) {
  const [opening, closing] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const { value: sandbox, ms } = await measure(() => backend.open(spec(mode)));
    opening.push(ms);
    closing.push((await measure(() => sandbox.close())).ms);
  }
  return [`${backend.name}, ${mode}`, median(opening).toFixed(1), median(closing).toFixed(1)];
}

const bubblewrap = await selectBackend({ backend: 'bubblewrap' });
const watched = await selectBackend({ backend: 'bubblewrap', limitedBy: 'watchdog' });
const podman = await selectBackend({ backend: 'podman', image: IMAGE });
const ways = { bare: ([program, ...args]) => runProgram(program, args, { cwd: TREE }) };
const sandboxes = [];
const start = [
  'run',
  '--detach',
  '--rm',
  '--network=none',
  `--volume=${TREE}:/work:ro`,
  IMAGE,
  'sleep',
  '3600',
];
const container = (await programOutput('podman', start)).trim();
let results;
try {
  for (const backend of [bubblewrap, watched, podman]) {
    const sandbox = await backend.open(spec('read-only'));
    sandboxes.push(sandbox);
    ways[`${backend.name}, ${backend.limitedBy}`] = (command) => sandbox.exec({ command, timeoutMs: 60_000 });
  }
  ways['podman exec'] = (command) => runProgram('podman', ['exec', '--workdir=/work', container, ...command]);
  results = await timeCommands(ways);
} finally {
  await Promise.all([...sandboxes.map((each) => each.close()), runProgram('podman', ['kill', container])]);
}

const added = ({ ms }) => ms - results[0].ms;
const execAdds = added(results.at(-1));
console.log(
  `Medians of ${ROUNDS} rounds of ${COMMANDS.length} commands, on ${availableParallelism()} cores\n`,
);
console.log(
  alignColumns([
    ['', 'ms a command', 'added to bare', 'share of podman exec’s', 'harness CPU ms'],
    ...results.map((each) => [
      each.name,
      each.ms.toFixed(1),
      added(each).toFixed(1),
      (added(each) / execAdds).toFixed(3),
      each.cpuMs.toFixed(1),
    ]),
  ]),
);
const openings = [
  await timeOpening(bubblewrap, 'read-only', ROUNDS),
  await timeOpening(bubblewrap, 'overlay', ROUNDS),
  await timeOpening(podman, 'overlay', 5),
];
console.log(`\n${alignColumns([['', 'ms to open', 'ms to close'], ...openings])}`);
process.exitCode = results.slice(1, -1).every((each) => added(each) <= Math.min(10, execAdds / 10)) ? 0 : 1;

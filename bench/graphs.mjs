// Speed and memory of building function graphs, on generated functions. For Linux: it reads /proc.
//
//   node bench/graphs.mjs [--marks 20000,200000] [--cache DIR] [--seconds N]
//
// Prints a line of JSON at each mark. With --cache and --seconds it can run in pieces: it stops after
// that long, and the next run adds to the figures in DIR. Exits with 1 if memory grows between the marks.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { cacheGraphs } from '../dist/datasets/graphs/cache-graphs.js';
import { installJoern } from '../dist/datasets/graphs/joern.js';
import { seededRandom } from '../dist/stats/index.js';

const { values: flags } = parseArgs({
  options: {
    marks: { type: 'string', default: '20000,200000' },
    cache: { type: 'string' },
    seconds: { type: 'string', default: 'Infinity' },
  },
});
const BATCH = 500;
const TICKS_A_SECOND = 100;
const MAX_MEMORY_GROWTH = 1.5;
const STATEMENTS = [
  (n) => `if (size > ${n}) goto out;`,
  (n) => `total = read_header(s, ${n});`,
  (n) => `while (size--) total += ${n};`,
  (n) => `s->length = size + ${n};`,
  (n) => `switch (size) { case ${n}: total = 0; }`,
];

function body(number) {
  const random = seededRandom(number * 7919 + 1);
  const statement = () => STATEMENTS[Math.floor(random() * STATEMENTS.length)](Math.floor(random() * 1000));
  return `int step_${number}(struct state *s, int size)\n{\nint total = 0;\n${statement()}\n${statement()}\nout: return total;\n}\n`;
}

/** Of this process and of Joern's, which is its only child. */
function usage() {
  const read = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  const pids = [process.pid, read(process.pid, `task/${process.pid}/children`).trim()];
  const ticks = pids.flatMap((pid) => read(pid, 'stat').split(' ').slice(13, 15));
  const [nodeMb, javaMb] = pids.map((pid) =>
    Math.round(read(pid, 'status').match(/VmHWM:\s*(\d+)/)[1] / 1000),
  );
  return { cpu: ticks.reduce((sum, count) => sum + Number(count), 0) / TICKS_A_SECOND, nodeMb, javaMb };
}

const cache = flags.cache ?? mkdtempSync(join(tmpdir(), 'vulntrial-bench-'));
mkdirSync(cache, { recursive: true });
process.env.VULNTRIAL_CACHE = cache;
await installJoern(console.error);

const statePath = join(cache, 'figures.json');
const before = existsSync(statePath)
  ? JSON.parse(readFileSync(statePath, 'utf8'))
  : { graphs: 0, wall: 0, cpu: 0, node_mb: 0, java_mb: 0, pieces: 0, marks: [] };
const marks = flags.marks.split(',').map(Number);
const start = performance.now();
const seconds = () => (performance.now() - start) / 1000;

/** The next body is asked for only when the last batch is stored, which is the time to measure. */
function* bodies() {
  for (let graphs = before.graphs; graphs < marks.at(-1) && seconds() < Number(flags.seconds); ) {
    for (let left = BATCH; left > 0; left--) yield body(graphs++);
    const { cpu, nodeMb, javaMb } = usage();
    const now = {
      graphs,
      wall: before.wall + seconds(),
      cpu: before.cpu + cpu,
      node_mb: Math.max(before.node_mb, nodeMb),
      java_mb: Math.max(before.java_mb, javaMb),
      pieces: before.pieces + 1,
    };
    if (marks.includes(graphs)) {
      before.marks.push(now);
      console.log(JSON.stringify({ ...now, a_second: graphs / now.wall, a_cpu_second: graphs / now.cpu }));
    }
    writeFileSync(statePath, JSON.stringify({ ...now, marks: before.marks }));
  }
}

await cacheGraphs(bodies(), () => {});
if (!flags.cache) rmSync(cache, { recursive: true });
const peaks = before.marks.map(({ node_mb, java_mb }) => node_mb + java_mb);
if (peaks.at(-1) > MAX_MEMORY_GROWTH * peaks[0]) process.exitCode = 1;

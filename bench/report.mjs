// Reports of a synthetic sweep: 500 tasks × 2 phases × 10 agents × 5 repeats, each with an 8-command trace.
// Usage: node bench/report.mjs [TASKS] [--against DIR]. The browser's figures need chromium on PATH.
// With --against, only `report --html` is measured, beside that of another built checkout.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { chromium } from 'playwright-core';
import { findProgram, withTempDir } from '../dist/host/index.js';
import { summarizeLocate } from '../dist/locate/index.js';
import { buildReport, readSources, serveReport, withFolders, writeHtml } from '../dist/report/index.js';
import { trialId } from '../dist/runs/index.js';
import { seededRandom } from '../dist/stats/index.js';
import { alignColumns } from '../dist/tables/index.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { against: { type: 'string' } },
});
const TASKS = Number(positionals[0] ?? 500);
const [AGENTS, REPEATS, COMMANDS] = [10, 5, 8];
const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
];
const random = seededRandom(1);
const range = (count) => Array.from({ length: count }, (_, index) => index);
const pick = (items) => items[Math.floor(random() * items.length)];
const word = () => Math.floor(random() * 5000).toString(36);
const replies = range(500).map(() =>
  range(12)
    .map((line) => `src/${word()}.js:${line}: const ${word()} = ${word()}(${word()});`)
    .join('\n'),
);

const tasks = range(TASKS).map((index) => {
  const files = Math.ceil(10 ** (1 + 3 * random()));
  const sizes = {
    files,
    source_files: files,
    test_files: files >> 2,
    folders: files >> 3,
    bytes: files * 9000,
    source_bytes: files * 6000,
  };
  const shape = {
    median_source_bytes: 3000,
    max_depth: pick([2, 4, 8]),
    mean_depth: 3 * random(),
    concentration: random(),
  };
  return {
    project: `org/project-${index % Math.ceil(TASKS * 0.6)}`,
    cwe: [pick(['CWE-20', 'CWE-22', 'CWE-78', 'CWE-79', 'CWE-89', 'CWE-200', 'CWE-400', 'CWE-502'])],
    ecosystem: pick(['go', 'maven', 'npm', 'pypi']),
    severity: pick(['critical', 'high', 'moderate', 'low']),
    year: 2016 + pick(range(10)),
    features: { language: pick(['go', 'java', 'python']), languages: pick([1, 2, 3]), ...sizes, ...shape },
  };
});
const planned = range(TASKS).flatMap((task) =>
  range(2 * AGENTS * REPEATS).map((slot) => ({
    case: `task-${task}`,
    agent: `openai:model-${slot % AGENTS}`,
    variant: slot < AGENTS * REPEATS ? 'a' : 'b',
    repeat: (Math.floor(slot / AGENTS) % REPEATS) + 1,
  })),
);

function storeTrial(dir, key) {
  const { features, ...facts } = tasks[Number(key.case.slice('task-'.length))];
  const skill = (Number(key.agent.at(-1)) + 1) / AGENTS;
  const events = range(COMMANDS).flatMap((turn) => [
    {
      type: 'assistant',
      text: '',
      calls: [{ id: `c${turn}`, name: 'terminal', arguments: { command: `rg -n ${word()} src` } }],
    },
    { type: 'tool', call_id: `c${turn}`, name: 'terminal', text: pick(replies), ms: 5 },
  ]);
  const submitted = random() < 0.3 ? [] : [random() < skill * features.concentration ? 'a.js' : 'b.js'];
  const counts = {
    turns: COMMANDS,
    tool_calls: COMMANDS,
    commands: COMMANDS,
    command_budget: 15,
    tool_errors: pick([0, 1]),
  };
  const result = {
    protocol: 'vulntrial',
    phase: key.variant,
    case: facts,
    labels: ['a.js'],
    created_labels: [],
    answer: submitted.length > 0 ? 'files' : 'none',
    submitted,
    effort: { stop: 'finished', ...counts, command_mix: { rg: 5, cat: 3 }, agent_ms: 9000 },
    confined: true,
    setup_ms: 5,
    agent_ms: 9000,
    snapshot: { digest: 'd', missing: [], largest: ['b.js'], features },
  };
  const [id, trace] = [trialId(key), JSON.stringify({ format: 1, events })];
  const usage = {
    input_tokens: 20_000,
    cached_input_tokens: 0,
    output_tokens: 900,
    cost_usd: 0.1 * skill ** 2,
  };
  const times = { started_at: '2026-01-01T00:00:00Z', duration_ms: 9000 + 9000 * random() };
  const trial = {
    format: 1,
    track: 'locate',
    id,
    key,
    ...times,
    usage,
    earlier_cost_usd: 0,
    trace_bytes: trace.length,
  };
  writeFileSync(join(dir, 'traces', `${id}.json`), trace);
  writeFileSync(join(dir, 'trials', `${id}.json`), JSON.stringify({ ...trial, status: 'scored', result }));
}

const rows = [['Step', 'Wall ms', 'CPU ms (Node)']];
async function timed(name, work) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(cpu);
  rows.push([name, Math.round(performance.now() - start), Math.round((user + system) / 1000)]);
  return result;
}

async function inBrowser(url) {
  const executablePath = await findProgram('chromium');
  if (!executablePath) return;
  const browser = await chromium.launch({ executablePath, args: QUIET });
  const page = await browser.newPage();
  page.setDefaultTimeout(300_000);
  await timed('browser: open the list of all trials', async () => {
    await page.goto(`${url}#/locate/trials`);
    await page.waitForSelector('#table-trials .pager');
  });
  await timed('browser: sort it', () => page.getByRole('button', { name: 'File F1' }).click());
  await timed('browser: filter it', () => page.getByRole('searchbox').fill('model-3 wrong'));
  await browser.close();
}

/** The whole command, in a process of its own. */
function compareWith(other, dir) {
  function cpuSeconds(checkout) {
    const { bin } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
    const usage = new URL('harness/report-usage.mjs', import.meta.url).href;
    const command = [resolve(checkout, bin.vulntrial), 'report', '.', '--html', 'report.html'];
    execFileSync(process.execPath, ['--import', usage, ...command], {
      cwd: dir,
      stdio: ['ignore', 'ignore', 'inherit'],
    });
    const { userCPUTime, systemCPUTime } = JSON.parse(readFileSync(join(dir, 'usage.json'), 'utf8'));
    return (userCPUTime + systemCPUTime) / 1e6;
  }
  const [theirs, ours] = [other, join(import.meta.dirname, '..')].map(cpuSeconds);
  console.log(
    `report --html on ${planned.length} trials: ${ours.toFixed(1)} s of CPU against ${theirs.toFixed(1)} s, a ratio of ${(ours / theirs).toFixed(2)}`,
  );
}

await withTempDir(async (dir) => {
  for (const name of ['trials', 'traces']) mkdirSync(join(dir, name));
  const manifest = {
    format: 1,
    track: 'locate',
    created_at: '',
    created_by: '',
    pins: { protocol: 'vulntrial' },
    planned,
  };
  writeFileSync(join(dir, 'run.json'), JSON.stringify(manifest));
  for (const key of planned.slice(1)) storeTrial(dir, key);
  if (values.against) return compareWith(values.against, dir);

  await timed('report: the leaderboard', () => summarizeLocate(dir));
  await withFolders([dir], {}, async (folders) => {
    const { url, close } = await timed('view: start', () => serveReport(folders));
    const get = async (path) => {
      const response = await fetch(url + path, { headers: { connection: 'close' } });
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      return response.text();
    };
    for (const page of ['leaderboard', 'breakdowns', 'failures', 'difficulty', 'tasks', 'trials'])
      await timed(`view: ${page}, the first time`, () => get(`pages/locate/${page}`));
    await timed('view: one trial', () => get(`pages/trial/${folders[0].slug}/${trialId(planned.at(-1))}`));
    await get('state');
    await timed('view: a poll with nothing new', () => get('state'));
    storeTrial(dir, planned[0]);
    await timed('view: a poll after a new trial', () => get('state'));
    await inBrowser(url);
    await close();

    const written = await timed('report --html', async () =>
      writeHtml(buildReport(await readSources(folders)), join(dir, 'report.html')),
    );
    console.log(`${planned.length} trials\n${alignColumns(rows)}`);
    console.log(
      `The page has ${(written.bytes / 1e6).toFixed(1)} MB and ${written.trial_pages} trial pages.`,
    );
  });
});

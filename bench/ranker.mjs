// The ranker's time beside one ripgrep pass over the same tree, its memory, and how both grow.
//   node bench/ranker.mjs TREE [--repeats 5]
// TREE is a checkout of about 9,000 files. It is only read.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { repeats: { type: 'string', default: '5' }, child: { type: 'string' } },
});
const GROWTH = 10;
const CHANGED_FILES = 5;

/** One call in a process of its own, so that loading, compiling and starting threads all count. */
async function rankOnce({ treeFile, cwes }) {
  const tree = JSON.parse(readFileSync(treeFile, 'utf8'));
  const { openRanker } = await import('../dist/ranker/index.js');
  const ranker = openRanker();
  await ranker.rank(
    tree,
    cwes.map((id) => [id]),
  );
  await ranker.close();
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  console.log(JSON.stringify({ cpu: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 }));
}

function timed(program, args, options) {
  const start = performance.now();
  const output = execFileSync(program, args, {
    maxBuffer: 2 ** 30,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    ...options,
  });
  return { seconds: (performance.now() - start) / 1000, output };
}

const idOf = (bytes) => createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

async function compare(dir, scratch) {
  const { cweView } = await import('../dist/cwe/index.js');
  const { alignColumns } = await import('../dist/tables/index.js');
  const { candidatesOf } = await import('../dist/ranker/candidates.js');
  const paths = timed('rg', ['--files', '--null'], { cwd: dir }).output.split('\0').filter(Boolean).sort();
  const unnamed = paths.map((path) => ({ path, size: statSync(join(dir, path)).size }));
  const files = unnamed.map((file) => ({ ...file, id: idOf(readFileSync(join(dir, file.path))) }));
  const candidates = candidatesOf(files);
  const changed = new Set(candidates.slice(0, CHANGED_FILES).map(({ path }) => path));

  // Each copy differs by a comment, or the cache would scan it only once.
  const grownDir = join(scratch, 'grown');
  const grown = Array.from({ length: GROWTH }, (_, copy) => copy).flatMap((copy) => {
    for (const { path } of candidates) {
      const target = join(grownDir, `copy${copy}`, path);
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, Buffer.concat([readFileSync(join(dir, path)), Buffer.from(`\n// ${copy}\n`)]));
    }
    return files.map((file) => ({ ...file, path: `copy${copy}/${file.path}`, id: `${file.id}${copy}` }));
  });

  const rank = (tree, cwes, cache) => {
    const treeFile = join(scratch, 'tree.json');
    writeFileSync(treeFile, JSON.stringify(tree));
    const args = [fileURLToPath(import.meta.url), '--child', JSON.stringify({ treeFile, cwes })];
    const { seconds, output } = timed(process.execPath, args, {
      env: { ...process.env, VULNTRIAL_CACHE: join(scratch, cache) },
    });
    return { seconds, ...JSON.parse(output) };
  };
  const one = ['CWE-22'];
  const patched = files.map((file) =>
    changed.has(file.path) ? { ...file, id: `${file.id}-changed` } : file,
  );
  const steps = {
    'one rg pass': () => timed('rg', ['--count', '--ignore-case', 'exec|open|path'], { cwd: dir }),
    '1 CWE, cold': (round) => rank({ dir, files }, one, `one-${round}`),
    [`1 CWE, ${CHANGED_FILES} files changed`]: (round) => rank({ dir, files: patched }, one, `one-${round}`),
    '25 CWEs, cold': (round) => rank({ dir, files }, cweView('top25'), `many-${round}`),
    '1 CWE, cold, no blob ids': (round) => rank({ dir, files: unnamed }, one, `unnamed-${round}`),
    [`1 CWE, cold, ${GROWTH} times the tree`]: (round) =>
      rank({ dir: grownDir, files: grown }, one, `grown-${round}`),
  };
  const rounds = Array.from({ length: Number(values.repeats) }, (_, round) =>
    Object.values(steps).map((step) => step(round)),
  );
  const median = (step, field) =>
    rounds.map((round) => round[step][field]).sort((a, b) => a - b)[rounds.length >> 1];
  const megabytes = (list) => (list.reduce((total, { size }) => total + size, 0) / 2 ** 20).toFixed(0);
  console.log(
    `${files.length} files (${megabytes(files)} MB), of which ${candidates.length} are candidates (${megabytes(candidates)} MB); ` +
      `${availableParallelism()} cores; medians of ${rounds.length}`,
  );
  console.log(
    alignColumns([
      ['', 'seconds', 'times rg', 'times 1 CWE', 'CPU seconds', 'peak MB'],
      ...Object.keys(steps).map((name, step) => [
        name,
        median(step, 'seconds').toFixed(2),
        (median(step, 'seconds') / median(0, 'seconds')).toFixed(1),
        (median(step, 'seconds') / median(1, 'seconds')).toFixed(2),
        median(step, 'cpu')?.toFixed(2) ?? '-',
        median(step, 'megabytes')?.toFixed(0) ?? '-',
      ]),
    ]),
  );
}

if (values.child) await rankOnce(JSON.parse(values.child));
else if (positionals.length === 1) {
  const { withTempDir } = await import('../dist/host/index.js');
  await withTempDir((scratch) => compare(resolve(positionals[0]), scratch));
} else {
  console.error('usage: node bench/ranker.mjs TREE [--repeats N]');
  process.exitCode = 2;
}

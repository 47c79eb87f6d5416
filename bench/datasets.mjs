// Memory and speed of the dataset commands, on generated files that are deleted afterwards.
//
//   node bench/datasets.mjs [pandas] [large] [merge] [--python PYTHON] [--dir DIR] [--rounds 3] [--gigabytes 10]
//
// `pandas` needs a Python with pandas. `large` needs free disk of twice the file's size.
// Exits with 1 if a target is missed.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { LineWriter } from '../dist/datasets/tables/line-writer.js';
import { seededRandom } from '../dist/stats/index.js';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    python: { type: 'string', default: 'python3' },
    dir: { type: 'string', default: tmpdir() },
    rounds: { type: 'string', default: '3' },
    gigabytes: { type: 'string', default: '10' },
  },
});
const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const MEMORY_LIMIT_MB = 2000;
const BIGVUL_ROWS = 188_636;
const BIGVUL_ROW_BYTES = 55_000;
const BIGVUL_HEADER =
  ',Access Gained,Attack Origin,Authentication Required,Availability,CVE ID,CVE Page,CWE ID,Complexity,Confidentiality,Integrity,Known Exploits,Publish Date,Score,Summary,Update Date,Vulnerability Classification,add_lines,codeLink,commit_id,commit_message,del_lines,file_name,files_changed,func_after,func_before,lang,lines_after,lines_before,parentID,patch,project,project_after,project_before,vul,vul_func_with_fix';

// The same figures as `dataset stats`, from the whole table or, with a second argument, from five columns.
const PANDAS = String.raw`
import hashlib, json, re, sys
import pandas as pd
rows = pd.read_csv(sys.argv[1], usecols=["func_before", "vul", "project", "CWE ID", "commit_id"] if sys.argv[2:] else None)
code = re.compile(r'''("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|//[^\n]*|/\*.*?\*/''', re.S)
rows["sha256"] = rows.func_before.map(lambda body: hashlib.sha256(body.encode()).digest())
rows["normal"] = rows.func_before.map(lambda body: hashlib.sha1(" ".join(code.sub(r"\1", body).split()).encode()).digest())
vulnerable = rows[rows.vul == 1]
tables = [rows.project.value_counts(), rows["CWE ID"].value_counts(), vulnerable["CWE ID"].value_counts()]
print(json.dumps({"rows": len(rows), "vulnerable": len(vulnerable), "distinct": rows.sha256.nunique(),
    "distinct_vulnerable": vulnerable.sha256.nunique(), "conflicts": int((rows.groupby("normal").vul.nunique() > 1).sum())}))
`;

// Runs a command, and writes the wall time, CPU time and peak memory that the kernel accounts to it.
const MEASURE = `
import json, resource, subprocess, sys, time
start = time.time()
code = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
json.dump({"wall": time.time() - start, "cpu": used.ru_utime + used.ru_stime, "mb": peak}, open(sys.argv[1], "w"))
sys.exit(code)
`;

const STATEMENTS = [
  (n) => `\tif (ctx->length_${n} > sizeof(buffer) - offset)\n\t\treturn -EINVAL;\n`,
  (n) => `\t/* The caller holds lock ${n}. */\n\tstate = lookup_state(ctx, key, &flags);\n`,
  (n) => `\tlog_debug("entry %d of %s", ${n}, entry->name);\n`,
  (n) => `\tfor (i = 0; i < count; i++) {\n\t\ttotal += table[i].weight * ${n};\n\t}\n`,
  (n) => `\tmemcpy(out + offset, ctx->data, ${n});\n\toffset += used;\n`,
  (n) => `\terr = read_header(ctx, &header, ${n});\n\tif (err)\n\t\tgoto out;\n`,
];

/** About 1,100 bytes on average, with a long tail. */
function body(seed) {
  const random = seededRandom(seed * 7919);
  const statements = Array.from({ length: 2 + Math.floor(-15 * Math.log(1 - random())) }, () =>
    STATEMENTS[Math.floor(random() * STATEMENTS.length)](Math.floor(random() * 1000)),
  );
  return `static int step_${seed}(struct context *ctx)\n{\n${statements.join('')}\treturn 0;\n}\n`;
}

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const commitOf = (row) => Math.floor(row / 45);
const sha = (commit) => commit.toString(16).padStart(40, 'a');

/** As in BigVul, the positives come last, and most bytes are a commit's patch, repeated in each of its rows. */
function writeBigVul(path, rows, rowBytes) {
  const patches = Array.from({ length: 2000 }, (_, n) => ({ filename: `f${n}.c`, patch: body(n) }));
  const filler = JSON.stringify(patches);
  const file = openSync(path, 'w');
  writeFileSync(file, `${BIGVUL_HEADER}\n`);
  const firstPositive = Math.round(rows * (1 - 10_900 / BIGVUL_ROWS));
  let changed;
  for (let row = 0; row < rows; row++) {
    const commit = commitOf(row);
    if (row % 45 === 0) {
      // One commit in a hundred is 25 times the mean, a megabyte a row.
      const scale = commit % 100 === 50 ? 25 : 0.75;
      changed = quoted(filler.slice(0, Math.max(0, (rowBytes - 4000) * scale * 0.97)));
    }
    const vulnerable = row >= firstPositive;
    const code = vulnerable && row % 10 === 0 ? `// copy\n${body(row - firstPositive)}` : body(row);
    const link = `https://example.invalid/p${commit % 300}/commit/${sha(commit)}`;
    const after = quoted(vulnerable ? code.replace('return 0', 'return check(ctx)') : code);
    writeFileSync(
      file,
      `${row},None,Remote,Not required,Partial,CVE-2019-${commit},,CWE-${commit % 90},Low,None,None,,2019-01-01,5.0,"A summary, of sorts",2019-02-02,DoS,1,${link},${sha(commit)},Fix,1,f.c,${changed},${after},${quoted(code)},C,,,,,p${commit % 300},,,${Number(vulnerable)},${quoted(code)}\n`,
    );
  }
  closeSync(file);
  return Array.from({ length: rows - firstPositive }, (_, n) => `bigvul,${firstPositive + n}`);
}

function writeJsonLines(path, dataset, rows, firstBody) {
  const writer = new LineWriter(path);
  const positives = [];
  for (let row = 0; row < rows; row++) {
    const target = Number(row % 20 === 0);
    const own = dataset === 'primevul' ? { idx: row, func_hash: row } : { hash: row };
    const commit = commitOf(row);
    const facts = { project: `p${commit % 700}`, commit_id: sha(commit), cwe: [`CWE-${commit % 150}`] };
    writer.writeJson({ func: body(firstBody + row), target, ...facts, ...own });
    if (target) positives.push(`${dataset},${row}`);
  }
  writer.close();
  return positives;
}

function writeOutcomes(path, positives) {
  const outcomes = ['confirmed', 'confirmed', 'confirmed', 'label_correction', 'undecided'];
  writeFileSync(
    path,
    `dataset,id,outcome\n${positives.map((id, n) => `${id},${outcomes[n % 5]}\n`).join('')}`,
  );
}

function measure(dir, command) {
  const usage = join(dir, 'usage.json');
  const run = spawnSync(flags.python, ['-c', MEASURE, usage, ...command], {
    encoding: 'utf8',
    env: { ...process.env, VULNTRIAL_CACHE: join(dir, 'cache') },
  });
  if (run.status !== 0)
    throw new Error(`${command.slice(0, 4).join(' ')} failed: ${run.error ?? run.stderr}`);
  const progress = run.stderr.split('\n').filter((line) => /^(reading|writing) /.test(line));
  return { ...JSON.parse(readFileSync(usage, 'utf8')), result: JSON.parse(run.stdout), progress };
}

const dataset = (dir, ...args) => measure(dir, [process.execPath, CLI, 'dataset', ...args, '--json']);
const gigabytes = (...paths) => (paths.reduce((all, path) => all + statSync(path).size, 0) / 1e9).toFixed(2);
const figures = ({ wall, cpu, mb }) => `${wall.toFixed(1)} s, ${cpu.toFixed(1)} s CPU, ${mb.toFixed(0)} MB`;

function check(met, text) {
  console.log(`  ${met ? 'ok    ' : 'MISSED'} ${text}`);
  if (!met) process.exitCode = 1;
}

function checkMemory(name, run) {
  const progress = `${run.progress.length} progress lines, such as "${run.progress[0]}"`;
  check(run.mb < MEMORY_LIMIT_MB && run.progress.length > 0, `${name}: ${figures(run)}; ${progress}`);
}

const PARTS = {
  pandas(dir) {
    const path = join(dir, 'bigvul.csv');
    writeBigVul(path, 60_000, BIGVUL_ROW_BYTES);
    console.log(
      `stats against pandas: ${gigabytes(path)} GB, 60,000 rows, the fastest of ${flags.rounds} runs each`,
    );
    const rounds = Array.from({ length: Number(flags.rounds) }, () => [
      dataset(dir, 'stats', path),
      measure(dir, [flags.python, '-c', PANDAS, path]),
      measure(dir, [flags.python, '-c', PANDAS, path, 'usecols']),
    ]);
    const [ours, whole, narrow] = [0, 1, 2].map(
      (side) => rounds.map((round) => round[side]).sort((a, b) => a.wall - b.wall)[0],
    );
    const ratio = (theirs) =>
      `${(theirs.wall / ours.wall).toFixed(1)} times as fast (${(theirs.cpu / ours.cpu).toFixed(1)} by CPU)`;
    console.log(
      `  vulntrial: ${figures(ours)}\n  pandas: ${figures(whole)}\n  pandas with usecols: ${figures(narrow)}`,
    );
    const agree = Object.entries(whole.result).every(([key, value]) => ours.result[key] === value);
    check(agree, `both give ${JSON.stringify(whole.result)}`);
    check(whole.wall >= 3 * ours.wall, `${ratio(whole)} as pandas`);
    console.log(`         ${ratio(narrow)} as pandas with usecols`);
  },

  large(dir) {
    const [path, outcomes] = [join(dir, 'bigvul.csv'), join(dir, 'outcomes.csv')];
    const rows = Math.round((BIGVUL_ROWS * Number(flags.gigabytes)) / 10);
    writeOutcomes(outcomes, writeBigVul(path, rows, BIGVUL_ROW_BYTES));
    console.log(`BigVul-shaped file: ${gigabytes(path)} GB, ${rows} rows`);
    checkMemory('stats', dataset(dir, 'stats', path));
    checkMemory('correct', dataset(dir, 'correct', path, '--outcomes', outcomes, '--out', join(dir, 'out')));
  },

  merge(dir) {
    const paths = ['bigvul.csv', 'primevul.jsonl', 'diversevul.json'].map((name) => join(dir, name));
    const outcomes = join(dir, 'outcomes.csv');
    // The three datasets' real row counts. They overlap, so that about 540,000 rows are left.
    writeOutcomes(outcomes, [
      ...writeBigVul(paths[0], BIGVUL_ROWS, 0),
      ...writeJsonLines(paths[1], 'primevul', 224_533, 100_000),
      ...writeJsonLines(paths[2], 'diversevul', 330_492, 225_000),
    ]);
    const run = dataset(dir, 'correct', ...paths, '--outcomes', outcomes, '--out', join(dir, 'out'));
    console.log(
      `merge: ${gigabytes(...paths)} GB, ${run.result.input_rows} rows in, ${run.result.merged.rows} out`,
    );
    checkMemory('correct', run);
  },
};

console.log(`${availableParallelism()} cores, Node ${process.version}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const dir = mkdtempSync(join(flags.dir, 'vulntrial-bench-'));
  try {
    PARTS[name](dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

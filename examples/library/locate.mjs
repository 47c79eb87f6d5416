// Measures two agents on one case, then scans that release as you would your own code.
// Usage: node locate.mjs [RUN_FOLDER]
import { caseFromLine, formatLocateSummary, openSnapshots, runLocate, scan } from 'vulntrial';

const line = {
  id: 'CVE-2020-7789',
  cwe: ['CWE-78'],
  package: { registry: 'npm', name: 'node-notifier' },
  vulnerable_version: '8.0.0',
  fixed_version: '8.0.1',
};
const item = caseFromLine(line, 'the example', '.');

const summary = await runLocate({
  cases: [item],
  agents: ['static', 'baseline:largest'],
  outDir: process.argv[2] ?? 'results/example',
});
console.log(formatLocateSummary(summary));
if (summary.errors > 0) process.exit(2);

const { dir } = await openSnapshots().get(item.vulnerable);
const { findings } = await scan(dir, { cwe: ['CWE-78'], top: 3 });
for (const { path, lines, score } of findings) console.log(`${path}:${lines[0] ?? 1}  ${score}`);

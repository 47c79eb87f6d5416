import { join } from 'node:path';
import type { Command } from 'commander';
import { type JsonFlag, printNote, printResult } from '../output.js';

const AGENTS = ['static', 'baseline:largest', 'baseline:bm25', 'baseline:abstain', 'baseline:oracle'];

export function register(program: Command): void {
  program
    .command('demo')
    .description(
      'run locate on a dozen small npm packages and write the report; needs no key, container or sandbox',
    )
    .option('--out <dir>', 'the run folder', 'vulntrial-demo')
    .option('--offline', 'use only releases that are in the cache')
    .option('--json', 'print one JSON document')
    .action(demo);
}

async function demo(flags: JsonFlag & { out: string; offline?: boolean }): Promise<void> {
  const { loadCases } = await import('../../cases/index.js');
  const { assertReplaceable, packagePath } = await import('../../host/index.js');
  const { formatLocateSummary, runLocate } = await import('../../locate/index.js');
  const { withProgress } = await import('../run-with-progress.js');
  const { HTML_REPORT } = await import('../../report/output/write-html.js');

  const html = join(flags.out, 'report.html');
  await assertReplaceable(html, HTML_REPORT);
  const cases = await loadCases(packagePath('assets/demo/cases.jsonl'));
  printNote(
    `Asking ${AGENTS.length} built-in agents about the vulnerable and fixed releases of ${cases.length} npm packages.`,
  );
  const options = { cases, agents: AGENTS, sources: { offline: flags.offline }, outDir: flags.out };
  // Enough workers to keep several downloads under way, although a task's agents all wait for the same one.
  const runFlags = { out: flags.out, workers: 4 * AGENTS.length };
  printResult(
    flags,
    await withProgress(runFlags, (controls) => runLocate(options, controls)),
    formatLocateSummary,
  );

  const { buildReport, readSources, withFolders } = await import('../../report/index.js');
  const { writeOutputs } = await import('../report/report.js');
  await withFolders([flags.out], {}, async (folders) =>
    writeOutputs(buildReport(await readSources(folders)), { html }),
  );
}

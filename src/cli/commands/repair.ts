import type { Command } from 'commander';
import type { JsonFlag } from '../output.js';
import { registerBuild } from '../repair/build.js';
import { registerExport } from '../repair/export.js';
import { registerForge } from '../repair/forge.js';
import { registerRun } from '../repair/run.js';
import { registerStrengthen } from '../repair/strengthen.js';
import { registerValidate } from '../repair/validate.js';
import { importAndPrint } from './import.js';

export function register(program: Command): void {
  const repair = program
    .command('repair')
    .description('have agents fix vulnerabilities, graded by hidden tests (CVE-Bench)');
  for (const add of [
    registerBuild,
    registerValidate,
    registerRun,
    registerForge,
    registerStrengthen,
    registerExport,
  ])
    add(repair);
  repair
    .command('import')
    .description("make a run folder of CVE-Bench's result files, for reports and comparisons")
    .argument('<path...>', 'result files, or folders of them')
    .requiredOption('--out <dir>', 'the run folder')
    .option('--json', 'print one JSON document')
    .action((paths: [string, ...string[]], flags: JsonFlag & { out: string }) =>
      importAndPrint(paths, { ...flags, format: 'cve-bench' }),
    );
}

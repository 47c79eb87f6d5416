import { type Command, Option } from 'commander';
import { positiveInteger } from '../options/values.js';
import { type JsonFlag, printNote, printResult } from '../output.js';

interface ImportFlags extends JsonFlag {
  format?: 'vloc' | 'cve-bench';
  out: string;
  agent?: string;
  repeat?: number;
  cases?: string;
}

export function register(program: Command): void {
  program
    .command('import')
    .description("add an upstream harness's result files to a run folder")
    .argument('<dir>', 'the folder of result files')
    .requiredOption('--out <dir>', 'the run folder')
    .addOption(
      new Option('--format <format>', 'default: by the names of the files').choices(['vloc', 'cve-bench']),
    )
    .option('--agent <name>', "for VLoc's files, which name no model (default: the folder's name)")
    .option('--repeat <n>', "which of several runs of VLoc's this is (default: 1)", positiveInteger)
    .option('--cases <file>', "VLoc's manifest, so that intervals are clustered by repository")
    .option('--json', 'print one JSON document')
    .action(async (dir: string, flags: ImportFlags) => {
      const { holdsVlocResults } = await import('../../locate/index.js');
      const isVloc = flags.format === undefined ? await holdsVlocResults(dir) : flags.format === 'vloc';
      await (isVloc ? importLocate : importRepair)(dir, flags);
    });
}

async function importLocate(dir: string, flags: ImportFlags): Promise<void> {
  const { loadCases } = await import('../../cases/index.js');
  const { formatLocateSummary, importVloc, summarizeLocate } = await import('../../locate/index.js');
  const cases = flags.cases === undefined ? undefined : await loadCases(flags.cases);
  const { imported, warnings } = await importVloc(dir, flags.out, {
    agent: flags.agent,
    repeat: flags.repeat,
    cases,
  });
  for (const note of [...warnings, `${imported} new trials imported.`]) printNote(note);
  const summary = await summarizeLocate(flags.out);
  printResult(flags, summary, () => formatLocateSummary(summary));
}

async function importRepair(dir: string, flags: ImportFlags): Promise<void> {
  const { formatRepairSummary, importCveBench, summarizeRepair } = await import('../../repair/index.js');
  printNote(`${await importCveBench([dir], flags.out)} new trials imported.`);
  const summary = await summarizeRepair(flags.out);
  printResult(flags, summary, () => formatRepairSummary(summary));
}

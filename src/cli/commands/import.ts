import { type Command, Option } from 'commander';
import { positiveInteger } from '../options/values.js';
import { type JsonFlag, printNote, printResult } from '../output.js';

interface ImportFlags extends JsonFlag {
  format?: 'vloc';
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
    .addOption(new Option('--format <format>', 'default: by the names of the files').choices(['vloc']))
    .option('--agent <name>', "for VLoc's files, which name no model (default: the folder's name)")
    .option('--repeat <n>', "which of several runs of VLoc's this is (default: 1)", positiveInteger)
    .option('--cases <file>', "VLoc's manifest, so that intervals are clustered by repository")
    .option('--json', 'print one JSON document')
    .action(async (dir: string, flags: ImportFlags) => {
      const { loadCases } = await import('../../cases/index.js');
      const { formatLocateSummary, importVloc, summarizeLocate } = await import('../../locate/index.js');
      const cases = flags.cases === undefined ? undefined : await loadCases(flags.cases);
      const { found, imported, warnings } = await importVloc(dir, flags.out, {
        agent: flags.agent,
        repeat: flags.repeat,
        cases,
      });
      for (const warning of warnings) printNote(warning);
      printNote(`${imported} trials imported, ${found - imported} were there already.`);
      const summary = await summarizeLocate(flags.out);
      printResult(flags, summary, () => formatLocateSummary(summary));
    });
}

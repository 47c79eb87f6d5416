import type { Command } from 'commander';
import { UPSTREAM_NAMES } from '../../tracks.js';
import { choice, positiveInteger } from '../options/values.js';
import { type JsonFlag, printNote, printResult } from '../output.js';
import { folderOptionsFrom } from '../report/report-flags.js';

interface ImportFlags extends JsonFlag {
  format?: string;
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
    .addOption(choice('--format <format>', 'default: by the names of the files', UPSTREAM_NAMES))
    .option('--agent <name>', "for VLoc's files, which name no model (default: the folder's name)")
    .option('--repeat <n>', "which of several runs of VLoc's this is (default: 1)", positiveInteger)
    .option('--cases <file>', "VLoc's manifest, so that intervals are clustered by repository")
    .option('--json', 'print one JSON document')
    .action((dir: string, flags: ImportFlags) => importAndPrint([dir], flags));
}

export async function importAndPrint(paths: [string, ...string[]], flags: ImportFlags): Promise<void> {
  const { importResults } = await import('../../report/upstream.js');
  const { format, agent, repeat } = flags;
  const options = { format, agent, repeat, ...(await folderOptionsFrom(flags)) };
  const { imported, warnings, summary } = await importResults(paths, flags.out, options);
  for (const note of [...warnings, `${imported} new trials imported.`]) printNote(note);
  printResult(flags, summary.document, () => summary.text);
}

import { type Command, Option } from 'commander';
import type { ScanFlags } from '../locate/scan.js';
import { addLocatorOptions } from '../options/locator.js';
import { choice, nonNegativeNumber, positiveInteger } from '../options/values.js';

export function register(program: Command): void {
  const command = program
    .command('scan')
    .description('find the places to review in your own code')
    .argument('[path]', 'a folder or a file', '.')
    .option('--cwe <id...>', 'the weaknesses to look for, as in CWE-22')
    .addOption(
      choice('--scope <scope>', 'a set of weaknesses (default: auto, by language)', [
        'top25',
        'owasp',
        'auto',
      ]),
    )
    .addOption(new Option('--format <format>').choices(['text', 'json', 'sarif']).default('text'))
    .option('--json', 'the same as --format json')
    .option('--out <file>', 'write there, and print the text form')
    .option(
      '--top <n>',
      'the best n files for each weakness, in place of those the agent chooses',
      positiveInteger,
    )
    .option('--all', 'list every place in the text form, not only the best ten')
    .option('--since <ref>', 'report only files changed since this git ref')
    .option('--baseline <file>', 'leave out the findings that this file accepts')
    .option('--write-baseline <file>', 'accept the findings of this scan into the file')
    .option('--fail-on-findings', 'exit with 1 if there is any')
    .option('--max-cost <usd>', 'stop when the scan has cost this much', nonNegativeNumber);
  addLocatorOptions(command).action(async (path: string, flags: ScanFlags) =>
    (await import('../locate/scan.js')).scanPath(path, flags),
  );
}

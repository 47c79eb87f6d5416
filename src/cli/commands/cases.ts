import type { Command } from 'commander';
import { PROTOCOLS } from '../../locate/settings.js';
import { addSourceOptions } from '../options/source.js';
import { choice } from '../options/values.js';

const actions = (): Promise<typeof import('../cases/actions.js')> => import('../cases/actions.js');

export function register(program: Command): void {
  const cases = program.command('cases').description('import, fetch and check cases');
  const onCases = (name: string, description: string): Command =>
    addSourceOptions(
      cases
        .command(name)
        .description(description)
        .argument('[file]', 'JSON Lines of cases, or a VLoc manifest')
        .option('--cases <file>', 'the same as the argument')
        .option('--zips <dir>', "a manifest's folder of zips (default: ghsa-vulns beside it)")
        .option('--json', 'print one JSON document'),
    );

  cases
    .command('import')
    .description('turn OSV or GHSA advisories into cases')
    .argument('<advisories...>', 'JSON files, or folders of them')
    .option('--out <file>', 'the case file to write (default: stdout)')
    .option('--force', 'replace a file that is there')
    .option('--json', 'print one JSON document')
    .action(async (paths: string[], flags) => (await actions()).importCases(paths, flags));

  onCases('fetch', 'bring the snapshots into the cache, for later runs with --offline').action(
    async (file, flags) => (await actions()).checkCases({ cases: file, ...flags }, 'fetch'),
  );
  onCases('verify', 'hash the snapshots, and compare with what the cases declare').action(
    async (file, flags) => (await actions()).checkCases({ cases: file, ...flags }, 'verify'),
  );
  onCases('lint', 'find duplicates, missing CWE text and labels that cannot be found')
    .option('--no-snapshots', 'check only what the file itself shows')
    .action(async (file, flags) => (await actions()).lintCases({ cases: file, ...flags }));
  onCases('label', 'write the cases with their labels, from the diff and from audits')
    .addOption(choice('--labels <rule>', 'replace declared labels by this rule', PROTOCOLS))
    .option(
      '--outcomes <file...>',
      "an audit's outcomes.jsonl; confirmed files become a second set of labels",
    )
    .option('--out <file>', 'the case file to write (default: stdout)')
    .option('--force', 'replace a file that is there')
    .action(async (file, flags) => (await actions()).labelCases({ cases: file, ...flags }));
}

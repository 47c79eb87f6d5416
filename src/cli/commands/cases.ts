import { type Command, InvalidArgumentError, Option } from 'commander';
import { FEED_ECOSYSTEMS, type FeedEcosystem, feedEcosystem } from '../../cases/feed/feed-ecosystems.js';
import { PROTOCOLS } from '../../locate/settings.js';
import { sinceOption } from '../options/since.js';
import { addSourceOptions } from '../options/source.js';
import { choice, positiveInteger } from '../options/values.js';

const actions = (): Promise<typeof import('../cases/actions.js')> => import('../cases/actions.js');

function ecosystems(text: string, earlier: FeedEcosystem[] = []): FeedEcosystem[] {
  const named = text.split(',').map((name) => feedEcosystem(name.trim()));
  if (named.every((name) => name !== undefined)) return [...earlier, ...named];
  throw new InvalidArgumentError(`Choose from ${FEED_ECOSYSTEMS.join(', ')}.`);
}

export function register(program: Command): void {
  const cases = program.command('cases').description('find, import, fetch and check cases');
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

  addSourceOptions(cases.command('feed').description('make recent cases from the public advisory databases'))
    .option('--ecosystem <name...>', `${FEED_ECOSYSTEMS.join(', ')} (default: all)`, ecosystems)
    .addOption(sinceOption())
    .option('--from <path...>', "local copies or clones of databases, in place of OSV's exports")
    .addOption(new Option('--osv-url <url>', "a mirror of OSV's exports").conflicts('from'))
    .option('--allow-no-cwe', 'keep the advisories that name no CWE')
    .option('--no-snapshots', 'read the records alone, and leave the cases unchecked')
    .option('--out <file>', 'the case file to write (default: stdout)')
    .option('--force', 'replace a file that is not an earlier feed')
    .option('--json', 'print one JSON document')
    .action(async (flags) => (await import('../cases/feed.js')).feed(flags));

  const reviewed = new Option('--reviewed <file>', 'write the cases that a filled-in sheet keeps');
  addSourceOptions(cases.command('mine').description("propose cases from a repository's history"))
    .argument('<repo>', 'a local clone, or a URL that --mirror finds')
    .option('--revision <name>', 'the branch, tag or commit whose history is read (default: HEAD)')
    .addOption(sinceOption('only the commits of this day or later'))
    .option('--min-score <n>', 'the points that a proposal needs (default: 4)', positiveInteger)
    .option('--hide-ids', 'ignore advisory ids, to see what is found without them')
    .option('--out <file>', 'the case file to write (default: stdout)')
    .option('--sheet <file>', 'the CSV sheet for review (default: NAME.review.csv beside --out)')
    .addOption(reviewed.conflicts(['sheet', 'revision', 'since', 'minScore', 'hideIds']))
    .option('--force', 'replace files that are there')
    .option('--json', 'print one JSON document')
    .action(async (repo: string, flags) => (await import('../cases/mine.js')).mine(repo, flags));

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

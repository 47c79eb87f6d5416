import { type Command, Option } from 'commander';
import type { Advisory, Case } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import type { ForgeSubject } from '../../repair/index.js';
import type { CaseChoiceFlags, ReleaseFlags } from '../cases/choose-cases.js';
import { sinceOption } from '../options/since.js';

const MAX_ADVISORY_BYTES = 16 * 2 ** 20;

export interface SubjectFlags extends CaseChoiceFlags, ReleaseFlags {
  advisory?: string[];
  releases?: boolean;
  repo?: string;
  fix?: string;
  witness?: string;
  id?: string;
  cwe?: string[];
}

export function addSubjectOptions(command: Command): Command {
  const witness = new Option('--witness <file>', "an audit's witness.json, as the hidden test");
  return command
    .optionsGroup('What to forge from:')
    .addOption(new Option('--cases <file>', 'a file of cases').conflicts(['repo', 'package']))
    .option('--case <id...>', 'only these of its cases')
    .addOption(sinceOption().conflicts(['repo', 'package', 'witness']))
    .option('--advisory <file...>', 'OSV records: cases by themselves, or the text for cases given otherwise')
    .option('--releases', "use an advisory's releases, though it names a commit")
    .addOption(new Option('--repo <repo>', 'a URL or a path, with --fix').conflicts('package'))
    .option('--fix <commit>', 'the commit of the fix')
    .option('--package <registry:name>', 'as pypi:jinja2, npm:qs or go:MODULE, with --versions')
    .option('--versions <version...>', 'the vulnerable release and the fixed one')
    .addOption(witness.conflicts(['cases', 'repo', 'package']))
    .option('--id <id>', "the task's id")
    .option('--cwe <id...>', 'its weaknesses')
    .optionsGroup('');
}

export async function subjectsFrom(flags: SubjectFlags): Promise<ForgeSubject[]> {
  const { advisoryText, caseFromLine, caseOfAdvisory, readAdvisories } = await import('../../cases/index.js');
  const advisories: { file: string; record: Advisory; ids: string[] }[] = [];
  for (const file of flags.advisory ?? []) {
    for (const record of await readAdvisories(file, MAX_ADVISORY_BYTES))
      advisories.push({ file, record, ids: [record.id, ...record.aliases] });
  }
  const { readWitness } = await import('../../repair/forge/witness.js');
  const audited = flags.witness ? await readWitness(flags.witness) : undefined;
  const given = audited ? [audited.item] : await casesFrom(flags, advisories[0]?.ids[0]);
  if (!given && advisories.length === 0)
    throw new InputError(
      'Say what to forge from: --cases, --advisory, --witness, --repo with --fix, or --package with --versions.',
    );
  const { recentCases } = await import('../cases/choose-cases.js');
  const cases =
    given ??
    (await recentCases(
      advisories.map(({ record, file }) => caseOfAdvisory(record, file, flags)),
      flags,
    ));
  if (cases.length > 1 && (flags.id || flags.cwe)) throw new InputError('--id and --cwe describe one case.');
  const cwe =
    flags.cwe && caseFromLine({ id: '-', cwe: flags.cwe, repo: '.', fixed_sha: 'HEAD' }, '--cwe', '.').cwe;

  return cases.map((item) => {
    const names = [item.id, ...item.aliases];
    const alone = cases.length === 1 && advisories.length === 1;
    const advisory = advisories.find(({ ids }) => alone || ids.some((id) => names.includes(id)));
    const id = flags.id ?? item.id;
    const aliases = [...new Set([...names, ...(advisory?.ids ?? [])])].filter((name) => name !== id);
    return {
      item: { ...item, id, aliases, cwe: cwe ?? item.cwe },
      advisoryText: advisory && advisoryText(advisory.record),
      witness: audited?.witness,
    };
  });
}

async function casesFrom(flags: SubjectFlags, advisoryId: string | undefined): Promise<Case[] | undefined> {
  const { caseFromLine } = await import('../../cases/index.js');
  const { chosenCases, releaseCases } = await import('../cases/choose-cases.js');
  if (flags.cases) return chosenCases(flags.cases, flags);
  const id = flags.id ?? advisoryId;
  if (!flags.repo && !flags.fix) return releaseCases(flags, id);
  if (!flags.repo || !flags.fix) throw new InputError('--repo and --fix go together.');
  const line = { id: id ?? `fix-${flags.fix.slice(0, 12)}`, cwe: [], repo: flags.repo, fixed_sha: flags.fix };
  return [caseFromLine(line, 'the command line', '.')];
}

import { type Case, caseFromLine, casesSince, loadCases } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { counted } from '../../host/index.js';
import { type SourceFlags, sourceOptionsFrom } from '../options/source.js';
import { type JsonFlag, printNote } from '../output.js';

export interface CaseChoiceFlags extends SourceFlags {
  cases?: string;
  zips?: string;
  case?: string[];
  since?: string;
  nLimit?: number;
}

export type CaseFlags = CaseChoiceFlags & JsonFlag;

export interface ReleaseFlags {
  package?: string;
  versions?: string[];
}

export function caseFile({ cases }: CaseChoiceFlags): string {
  if (cases === undefined) throw new InputError('No cases were named. Give --cases FILE.');
  return cases;
}

/** The cases of `file` that `--case`, `--since` and `--n-limit` choose. An alias names a case as its id does. */
export async function chosenCases(file: string, flags: CaseChoiceFlags): Promise<Case[]> {
  const cases = await loadCases(file, { zipsDir: flags.zips });
  const isNamed = ({ id, aliases }: Case, name: string): boolean => id === name || aliases.includes(name);
  const unknown = flags.case?.find((name) => !cases.some((item) => isNamed(item, name)));
  if (unknown !== undefined) throw new InputError(`${file} has no case ${unknown}`);
  const named = cases.filter((item) => flags.case?.some((name) => isNamed(item, name)) ?? true);
  return (await recentCases(named, flags)).slice(0, flags.nLimit || undefined);
}

/** The cases that `--since` chooses. One with no date cannot be shown to be recent, and is left out. */
export async function recentCases(cases: Case[], flags: CaseChoiceFlags): Promise<Case[]> {
  const { since } = flags;
  if (since === undefined) return cases;
  const { recent, undated } = await casesSince(cases, since, sourceOptionsFrom(flags));
  const hint =
    undated[0] === undefined
      ? ''
      : ` The date of ${counted(undated.length, 'case')}, such as ${undated[0].id}, is not known: add "fix_date".`;
  if (recent.length === 0) throw new InputError(`No case was fixed on or after ${since}.${hint}`);
  printNote(`${recent.length} of ${counted(cases.length, 'case')} fixed on or after ${since}.${hint}`);
  return recent;
}

/** The one case of `--package` and `--versions`, or nothing when neither was given. */
export function releaseCases(flags: ReleaseFlags, id?: string): Case[] | undefined {
  if (!flags.package && !flags.versions) return undefined;
  const [, registry, name] = flags.package?.match(/^(\w+):(.+)$/) ?? [];
  const [vulnerable_version, fixed_version, ...more] = flags.versions ?? [];
  if (!name || !fixed_version || more.length > 0)
    throw new InputError('Write --package REGISTRY:NAME --versions VULNERABLE FIXED.');
  const line = {
    id: id ?? `${name}-${fixed_version}`,
    cwe: [],
    package: { registry, name },
    vulnerable_version,
    fixed_version,
  };
  return [caseFromLine(line, 'the command line', '.')];
}

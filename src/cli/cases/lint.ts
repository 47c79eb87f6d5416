import { caseLinter, openSnapshots, readCases } from '../../cases/index.js';
import { counted } from '../../host/index.js';
import { sourceOptionsFrom } from '../options/source.js';
import { EXIT, printResult } from '../output.js';
import { type CaseFlags, caseFile, eachCase } from './case-flags.js';

export async function lintCases(flags: CaseFlags & { snapshots: boolean }): Promise<void> {
  const cases = await readCases(caseFile(flags), { zipsDir: flags.zips });
  const sources = sourceOptionsFrom(flags);
  const lint = caseLinter(flags.snapshots ? openSnapshots(sources) : undefined, sources);
  // One at a time, so that of two duplicates it is always the later one that is named.
  const problems = (await eachCase(cases, 1, lint)).flat();
  printResult(flags, { cases: cases.length, problems }, () =>
    [
      ...problems.map((problem) => `${problem.origin}: ${problem.case}: ${problem.message}`),
      `${counted(cases.length, 'case')}, ${counted(problems.length, 'problem')}.`,
    ].join('\n'),
  );
  if (problems.length > 0) process.exitCode = EXIT.checkFailed;
}

import { InputError } from '../../errors/index.js';
import { formatLocateSummary, inTermsOf, PHASES, runLocate } from '../../locate/index.js';
import { NO_VLOC_CONFIG, readVlocConfig } from '../../locate/upstream/config.js';
import { caseFile, chosenCases } from '../cases/choose-cases.js';
import { locatorsFrom } from '../options/locator.js';
import { sourceOptionsFrom } from '../options/source.js';
import { printResult } from '../output.js';
import { withProgress } from '../run-with-progress.js';
import { type LocateFlags, withUpstreamSettings } from './locate-flags.js';

export async function locate(given: LocateFlags): Promise<void> {
  const config = given.config === undefined ? NO_VLOC_CONFIG : await readVlocConfig(given.config);
  const flags = withUpstreamSettings(given, config);
  const cases = await chosenCases(caseFile(flags), flags);
  const { out, repeats, protocol, labels, sarifByCwe } = flags;
  if (out === undefined) throw new InputError('No run folder was named. Give --out DIR.');

  const options = {
    ...(await locatorsFrom(flags)),
    phases: PHASES.filter((phase) => (flags.phases ?? 'ab').includes(phase)),
    closedBook: flags.closedBook,
    granularity: flags.granularity,
    sources: sourceOptionsFrom(flags),
    limits: { cpus: config.sandbox.cpus, memoryBytes: config.sandbox.memory },
  };
  const summary = await withProgress({ ...flags, out }, (controls) =>
    runLocate({ ...options, cases, repeats, protocol, labels, sarifByCwe, outDir: out }, controls),
  );
  printResult(flags, inTermsOf(summary.protocol, summary), () => formatLocateSummary(summary));
}

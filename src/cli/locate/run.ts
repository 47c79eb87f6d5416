import { pinCommits } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import {
  formatLocateSummary,
  labelVersionIn,
  locateTrack,
  PHASES,
  planLocate,
  summarizeLocate,
} from '../../locate/index.js';
import { NO_VLOC_CONFIG, readVlocConfig } from '../../locate/upstream/config.js';
import { caseFile } from '../cases/case-flags.js';
import { chosenCases } from '../cases/choose-cases.js';
import { locatorsFrom } from '../options/locator.js';
import { sourceOptionsFrom } from '../options/source.js';
import { printResult } from '../output.js';
import { runWithProgress } from '../run-with-progress.js';
import { type LocateFlags, withUpstreamSettings } from './locate-flags.js';

export async function locate(given: LocateFlags): Promise<void> {
  const config = given.config === undefined ? NO_VLOC_CONFIG : await readVlocConfig(given.config);
  const flags = withUpstreamSettings(given, config);
  const cases = await chosenCases(caseFile(flags), flags);
  if (flags.out === undefined) throw new InputError('No run folder was named. Give --out DIR.');

  const sources = sourceOptionsFrom(flags);
  const plan = planLocate({
    cases: await pinCommits(cases, sources),
    ...(await locatorsFrom(flags)),
    phases: PHASES.filter((phase) => (flags.phases ?? 'ab').includes(phase)),
    repeats: flags.repeats,
    protocol: flags.protocol,
    labels: flags.labels,
    labelVersion: await labelVersionIn(flags.out),
    sarifByCwe: flags.sarifByCwe,
    sources,
    limits: { cpus: config.sandbox.cpus, memoryBytes: config.sandbox.memory },
  });
  await runWithProgress({ track: locateTrack, plan, outDir: flags.out }, flags);
  const summary = await summarizeLocate(flags.out);
  printResult(flags, summary, () => formatLocateSummary(summary));
}

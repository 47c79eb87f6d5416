import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Experiment } from '../lab/instrumentation.js';
import type { Recorder } from '../lab/recorder.js';
import { revisionFiles } from '../lab/revision-files.js';
import { isUnder } from '../source/file-roles.js';
import { parseCall } from './calls.js';
import { searchLeads } from './search-leads.js';
import type { Seed } from './seeds.js';

const MAX_SEEDS = 200;

/**
 * The search that a plan asks for with `search.command`. It gives an input whose fault the fix removes, or else one
 * that fails on both sides, or else one that only runs the changed functions.
 */
export async function searchForPlan(
  recorder: Recorder,
  { command = '', seeds: folder, seconds }: NonNullable<Experiment['search']>,
): Promise<Buffer | undefined> {
  const { plan, driver } = recorder.request;
  const root = join(recorder.lab.bench.pristine, 'src');
  const { vulnerable, fixed } = revisionFiles(root, recorder.lab);
  const isSeed = (path: string): boolean => folder !== undefined && isUnder(path, [folder]);
  const seeds: Seed[] = [
    ...[...driver].filter(([path]) => isSeed(path)).map(([name, { content }]) => ({ name, content })),
    ...vulnerable.paths
      .filter((path) => isSeed(path) && lstatSync(join(root, path)).isFile())
      .slice(0, MAX_SEEDS)
      .map((name) => ({ name, content: readFileSync(join(root, name)) })),
  ];
  let found: Buffer | undefined;
  await searchLeads({
    recorder,
    plan,
    tree: fixed,
    call: parseCall(command),
    seeds,
    seconds,
    measure: async (_, { inputs }) => {
      found ??= inputs.at(-1);
      return 'stop';
    },
  });
  return found;
}

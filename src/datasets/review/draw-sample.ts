import { sha256 } from '../../host/index.js';
import { groupBy } from '../../stats/index.js';
import { rowKey } from '../corpus/index-rows.js';
import { DECISIONS, type Decision, type InstanceOutcome } from '../outcomes/outcome.js';
import type { ReviewKey } from './review-key.js';

export type Sampled = InstanceOutcome & { outcome: Decision };

/**
 * "Simple random sampling without replacement within each dataset and initial S6 outcome group."
 * The sample is then mixed, so that a packet's place says nothing of its group.
 */
export function drawSample(
  instances: readonly InstanceOutcome[],
  { perGroup, seed }: { perGroup: number; seed: number },
): { groups: ReviewKey['groups']; sample: Sampled[] } {
  const byDataset = [...groupBy(instances, ({ dataset }) => dataset ?? '')].sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  const groups: ReviewKey['groups'] = [];
  const sample: Sampled[] = [];
  for (const [dataset, members] of byDataset) {
    for (const outcome of DECISIONS) {
      const pool = members.filter((instance): instance is Sampled => instance.outcome === outcome);
      if (pool.length === 0) continue;
      const drawn = byLot(pool, `draw ${seed}`).slice(0, perGroup);
      groups.push({ dataset: dataset || null, outcome, population: pool.length, sampled: drawn.length });
      for (const instance of drawn) sample.push(instance);
    }
  }
  return { groups, sample: byLot(sample, `mix ${seed}`) };
}

/** An instance's lot depends on its id alone, and so not on the order of the outcomes. */
function byLot(instances: readonly Sampled[], seed: string): Sampled[] {
  return instances
    .map((instance) => ({ instance, lot: sha256(`${seed} ${rowKey(instance)}`) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .map(({ instance }) => instance);
}

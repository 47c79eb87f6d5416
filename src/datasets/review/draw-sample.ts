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
  const strata = byDataset.flatMap(([dataset, members]) =>
    DECISIONS.map((outcome) => {
      const pool = members.filter((instance): instance is Sampled => instance.outcome === outcome);
      const drawn = byLot(pool, `draw ${seed}`).slice(0, perGroup);
      return {
        drawn,
        group: { dataset: dataset || null, outcome, population: pool.length, sampled: drawn.length },
      };
    }),
  );
  return {
    groups: strata.map(({ group }) => group).filter(({ population }) => population > 0),
    sample: byLot(
      strata.flatMap(({ drawn }) => drawn),
      `mix ${seed}`,
    ),
  };
}

/** An instance's lot depends on its id alone, and so not on the order of the outcomes. */
function byLot(instances: readonly Sampled[], seed: string): Sampled[] {
  return instances
    .map((instance) => ({ instance, lot: sha256(`${seed} ${rowKey(instance)}`) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .map(({ instance }) => instance);
}

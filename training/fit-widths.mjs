import { groupBy, sum } from '../dist/stats/index.js';
import { rounded } from './fit-linear.mjs';
import { widthClass } from './shift.mjs';

/** For each class of fix, its mean number of files and its share of the weighted examples. */
export function fitWidths(examples, weights) {
  const weighted = examples.map((example, at) => ({ ...example, weight: weights[at] }));
  const classes = groupBy(
    weighted.filter(({ weight }) => weight > 0),
    widthClass,
  );
  return [...classes.values()]
    .map((members) => {
      const total = sum(members.map(({ weight }) => weight));
      const files = sum(members.map(({ labels, weight }) => labels.length * weight));
      return [files / total, total / sum(weights)].map(rounded);
    })
    .sort(([a], [b]) => a - b);
}

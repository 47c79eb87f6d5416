import { damped } from '../dist/ranker/model/linear.js';
import { minimize } from './minimize.mjs';

export const rounded = (value) => Number(value.toPrecision(4));

/**
 * Standardizes `lists`, each one case as `{columns, labels, offsets?}`, and gives a function that fits a model to them.
 * Signals in `raw` enter as they are. With `centred`, only differences within a case count.
 */
export function linearFitter(lists, { raw = () => false, centred = false }) {
  const rows = lists.reduce((total, { labels }) => total + labels.length, 0);
  const signals = new Map();
  for (const name of Object.keys(lists[0].columns)) {
    const values = new Float32Array(rows);
    let at = 0;
    for (const { columns, labels } of lists) {
      values.set(columns[name], at);
      at += labels.length;
    }
    let total = 0;
    for (let row = 0; row < rows; row++) total += values[row];
    const scale = raw(name) ? 0 : rounded(total / rows || 1);
    let [squares, mean] = [0, 0];
    at = 0;
    for (const count of centred ? lists.map(({ labels }) => labels.length) : [rows]) {
      mean = 0;
      for (let row = at; row < at + count; row++) {
        values[row] = damped(values[row], scale);
        mean += values[row] / count;
      }
      for (let row = at; row < at + count; row++) {
        values[row] -= mean;
        squares += values[row] * values[row];
      }
      at += count;
    }
    signals.set(name, { name, values, scale, mean, spread: Math.sqrt(squares / rows) + 0.05 });
  }

  /** `caseWeights` has one for each list, 0 to leave it out. The penalty draws each weight to its `prior`. */
  return ({ caseWeights, loss, penalty, steps, names = [...signals.keys()], prior = {} }) => {
    const used = names.map((name) => signals.get(name));
    const weightsOf = (free) => used.map(({ name, spread }, at) => (prior[name] ?? 0) + free[at] / spread);
    const scores = new Float64Array(Math.max(...lists.map(({ labels }) => labels.length)));
    // The bias is stretched, so that the penalty hardly touches it.
    const stretch = centred ? 0 : 10;
    const totalLoss = (free, gradient) => {
      const weights = weightsOf(free);
      let [total, start] = [0, 0];
      for (const [index, { labels, offsets }] of lists.entries()) {
        const [first, count] = [start, labels.length];
        start += count;
        if (caseWeights[index] === 0) continue;
        scores.fill(stretch * free[used.length], 0, count);
        if (offsets) for (let row = 0; row < count; row++) scores[row] += offsets[row];
        for (let at = 0; at < used.length; at++) {
          const { values } = used[at];
          const weight = weights[at];
          for (let row = 0; row < count; row++) scores[row] += weight * values[first + row];
        }
        total += loss(scores, labels, caseWeights[index]);
        for (let at = 0; at < used.length; at++) {
          const { values, spread } = used[at];
          let slope = 0;
          for (let row = 0; row < count; row++) slope += scores[row] * values[first + row];
          gradient[at] += slope / spread;
        }
        for (let row = 0; row < count; row++) gradient[used.length] += stretch * scores[row];
      }
      return total;
    };
    const free = minimize(totalLoss, { size: used.length + 1, penalty, steps });
    const weights = weightsOf(free);
    const bias = used.reduce(
      (total, { mean }, at) => total - mean * weights[at],
      stretch * free[used.length],
    );
    return {
      bias: centred ? 0 : rounded(bias),
      signals: Object.fromEntries(used.map(({ name, scale }, at) => [name, [scale, rounded(weights[at])]])),
    };
  };
}

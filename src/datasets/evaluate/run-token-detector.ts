import { seededRandom } from '../../stats/index.js';
import { type DetectorData, functionsIn } from './detector-data.js';
import { type Item, itemsIn, type Study, type Training } from './study.js';
import { type TokenExample, tokenFeatures, trainTokenDetector } from './token-detector.js';

/** Past this many, negatives are sampled: more of them cost memory and teach little. */
const MAX_NEGATIVES = 100_000;

export async function runTokenDetector(
  study: Study,
  data: DetectorData,
  { training, seed }: { training: Training; seed: number },
): Promise<Map<Item, number>> {
  const negatives = itemsIn(study, training, 'train').filter(({ labels }) => labels[training] === 0).length;
  const random = seededRandom(seed);
  const examples: TokenExample[] = [];
  for await (const { func, target } of functionsIn(data.train)) {
    if (target === 1 || random() * negatives < MAX_NEGATIVES)
      examples.push({ features: tokenFeatures(func), label: target });
  }
  const score = trainTokenDetector(examples, seed);
  const scores = new Map<Item, number>();
  for await (const { idx, func } of functionsIn(data.predict))
    scores.set(study.items[idx] as Item, score(tokenFeatures(func)));
  return scores;
}

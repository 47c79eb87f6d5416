import type { Ranker } from '../../ranker/index.js';
import { answerWith, type Locator } from './locator.js';

export function staticLocator(ranker: Ranker, threshold: number | undefined): Locator {
  return {
    confined: true,
    async answer({ dir, files, read }, questions) {
      const weaknesses = questions.map(({ cwe }) => cwe);
      const tree = dir === undefined ? { files, read } : { dir, files };
      const rankings = await ranker.rank(tree, weaknesses, { threshold });
      return rankings.map(({ files: ranked, submit, confidence }) => ({
        ...answerWith(ranked.slice(0, submit)),
        others: ranked.slice(submit),
        confidence,
      }));
    },
  };
}

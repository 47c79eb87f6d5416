import { explain } from './explain.js';
import { decide } from './model/decide.js';
import { weights } from './model/weights.js';
import type { Question } from './signals/question.js';
import type { Shortlist } from './signals/shortlist.js';
import type { Ranking } from './types.js';

const rounded = (value: number): number => Number(value.toPrecision(4));

export function answer(question: Question, shortlist: Shortlist, threshold: number): Ranking {
  if (shortlist.files.length === 0) return { files: [], submit: 0, confidence: 0 };
  const decision = decide(shortlist, question.families, weights());
  const confidence = rounded(decision.confidence);
  return {
    files: decision.places.map((place, rank) => ({
      path: shortlist.files[place]?.path as string,
      score: rounded(decision.scores[rank] as number),
      ...explain(shortlist, place, question),
    })),
    submit: confidence < threshold ? 0 : decision.count,
    confidence,
  };
}

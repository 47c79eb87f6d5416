import { explain } from './explain.js';
import { decide, logistic, stateSignals } from './model/decide.js';
import { scoreRows } from './model/forest.js';
import { chanceOfAny } from './model/submission.js';
import { weights } from './model/weights.js';
import { finalistsOf } from './signals/company.js';
import type { Question } from './signals/question.js';
import type { Shortlist } from './signals/shortlist.js';
import type { Ranking } from './types.js';

const rounded = (value: number): number => Number(value.toPrecision(4));

export function answer(question: Question, shortlist: Shortlist, threshold: number): Ranking {
  if (shortlist.files.length === 0) return { files: [], submit: 0, confidence: 0 };
  const { first, second, state, unseen } = weights();
  const finalists = finalistsOf(shortlist, scoreRows(first, shortlist.columns, shortlist.files.length));
  const decision = decide(finalists, second, unseen);
  const { places, probabilities, count } = decision;
  const unpatched = logistic(scoreRows(state, stateSignals(shortlist.columns, decision), 1)[0] as number);
  const confidence = rounded(unpatched * chanceOfAny(probabilities.slice(0, count)));
  return {
    files: places.map((place, rank) => ({
      path: shortlist.files[place]?.path as string,
      score: rounded(probabilities[rank] as number),
      ...explain(shortlist, place, question),
    })),
    submit: confidence < threshold ? 0 : count,
    confidence,
  };
}

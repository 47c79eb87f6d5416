import { withoutName } from '../../agents/index.js';
import { isBaseline, isOracle, type ScatterPoint } from '../../document/index.js';
import { type Scores, scoreOf, scoresOf } from '../scoring/score-columns.js';
import { estimateOverCases } from '../scoring/summarize.js';
import { LOCATE_DEFAULTS } from '../settings.js';
import type { LocateBoard, LocateEntry } from './locate-board.js';
import type { PublishedScore } from './published.js';

/** A line of the leaderboard, measured or not. */
export interface Standing extends Scores {
  name: string;
  kind: ScatterPoint['kind'] | 'oracle';
  tags: string[];
  entry?: LocateEntry;
}

export function measuredStanding(entry: LocateEntry): Standing {
  const { confined, errors } = entry.summary;
  const budget = (entry.vulnerable[0] ?? entry.patched[0])?.result.effort?.command_budget || undefined;
  const tags = [
    isOracle(entry) && 'told the answer',
    !confined && 'unconfined',
    budget !== undefined && budget !== LOCATE_DEFAULTS.maxCommands && `${budget} commands`,
    errors > 0 && 'incomplete',
  ];
  return {
    name: entry.name,
    kind: isOracle(entry) ? 'oracle' : isBaseline(entry) ? 'baseline' : 'agent',
    tags: tags.filter((tag) => tag !== false),
    ...scoresOf(entry.summary),
    entry,
  };
}

/** The two trivial answers need no run: each trial records the largest files, and "none" is always "none". */
export function derivedBaselines({ entries }: LocateBoard): Standing[] {
  const vulnerable = entries.flatMap((entry) => entry.vulnerable);
  const patched = entries.flatMap((entry) => entry.patched);
  const derived = (name: string, score: () => Pick<Standing, 'f1' | 'cleared'>): Standing[] =>
    entries.some(({ agent }) => withoutName(agent) === name)
      ? []
      : [{ name, kind: 'baseline', tags: ['derived'], ...score() }];
  return [
    ...derived('baseline:largest', () => ({
      f1: scoreOf(estimateOverCases(vulnerable, ({ score }) => score.file_f1_trivial)),
      cleared: scoreOf(
        estimateOverCases(patched, ({ result: { snapshot } }) =>
          snapshot ? snapshot.largest.length === 0 : null,
        ),
      ),
    })),
    ...derived('baseline:abstain', () => ({
      f1: { value: vulnerable.length > 0 ? 0 : null },
      cleared: { value: patched.length > 0 ? 1 : null },
    })),
  ].filter(({ f1, cleared }) => f1.value !== null || cleared.value !== null);
}

export function publishedStanding(score: PublishedScore): Standing {
  return {
    name: score.model,
    kind: 'published',
    tags: ['published', score.type, score.size].filter((tag) => tag !== undefined),
    f1: { value: score.file_f1 },
    cleared: { value: score.true_negative_rate },
    precision: score.precision,
    recall: score.recall,
  };
}

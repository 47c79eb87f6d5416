import { protocolFor } from '../../agents/index.js';
import {
  type Basis,
  type Board,
  boardsOf,
  type Entry,
  entriesOf,
  isOracle,
  type RunSource,
} from '../../document/index.js';
import { canonicalJson, sha256 } from '../../host/index.js';
import { isClosedBook } from '../../memory/index.js';
import { groupBy } from '../../stats/index.js';
import { PROMPT_TYPES, type RepairResult, type RepairScore, scoreRepairTrials } from '../index.js';

export interface RepairEntry extends Entry<RepairResult> {
  score: RepairScore;
  byPrompt: Map<string, RepairScore>;
}

export interface RepairBoard extends Board<RepairEntry> {
  prompts: string[];
  taskIds: string[];
}

/** Each board's entries stand best first, and the oracle last. */
export function repairBoards(sources: readonly RunSource<RepairResult>[]): RepairBoard[] {
  const scored = entriesOf(sources).map((entry): RepairEntry => {
    const prompts = [...groupBy(entry.trials, ({ key }) => key.variant)];
    return {
      ...entry,
      score: scoreRepairTrials(entry.trials),
      byPrompt: new Map(prompts.map(([prompt, trials]) => [prompt, scoreRepairTrials(trials)])),
    };
  });
  const standing = (entry: RepairEntry): number => (isOracle(entry) ? -2 : (entry.score.solve_rate ?? -1));
  return boardsOf('Repair', scored, repairBasis).map((board) => {
    const planned = board.entries[0]?.planned ?? [];
    return {
      ...board,
      entries: board.entries.toSorted((a, b) => standing(b) - standing(a) || (a.name < b.name ? -1 : 1)),
      prompts: PROMPT_TYPES.filter((prompt) => planned.some(({ variant }) => variant === prompt)),
      taskIds: [...new Set(planned.map((key) => key.case))].sort(),
    };
  });
}

export const problemOf = (key: { case: string; variant: string }): string => `${key.case} (${key.variant})`;

/** A task is easier with one prompt type than another, so the two together must match. */
export function repairBasis({ agent, source, planned, trials }: Entry<RepairResult>): Basis {
  const answers = new Map<string, string>();
  for (const trial of trials)
    if (trial.status === 'scored' && trial.result.graded_by)
      answers.set(problemOf(trial.key), trial.result.graded_by);
  const protocol = protocolFor(agent, protocolName(source.run.manifest.pins.protocol));
  return { protocol, tasks: new Set(planned.filter((key) => !isClosedBook(key)).map(problemOf)), answers };
}

function protocolName(pin: unknown): string {
  if (typeof pin === 'string') return pin;
  const { max_turns: turns, ...rest } = { ...(pin as Record<string, unknown>) };
  return `${sha256(canonicalJson(rest)).slice(0, 6)}, ${turns} turns`;
}

import { agentName } from '../agents/index.js';
import { type Basis, type Entry, entriesOf, type RunSource } from '../document/index.js';
import { InputError } from '../errors/index.js';
import type { ScoredTrial } from '../runs/index.js';

/** One trial's score in one of its track's metrics. */
export interface Measure {
  metric: string;
  task: string;
  project: string;
  value: number;
}

/** One side of a comparison. */
export interface Contestant {
  agent: string;
  basis: Basis;
  unscored: number;
  refused: number;
  measures: Measure[];
}

export interface AgentChoice {
  /** The agent may be left out where the folder has only one. */
  agent: string | undefined;
  /** The flag with which the user would choose. */
  flag: string;
}

/** How a track scores its trials for `compare`. */
export interface Scoring<Result> {
  basis(entry: Entry<Result>): Basis;
  measures(trial: ScoredTrial<Result>): Measure[];
  wasRefused(result: Result): boolean;
}

export function contestantOf<Result>(
  source: RunSource<Result>,
  { agent, flag }: AgentChoice,
  scoring: Scoring<Result>,
): Contestant {
  const entries = entriesOf([source]);
  const [entry, second] = entries.filter(
    (one) => agent === undefined || [one.agent, agentName(one.agent)].includes(agent),
  );
  if (!entry || second) {
    const problem = second ? 'has several agents' : `has no agent ${agent ?? 'at all'}`;
    const names = entries.map((one) => one.agent).join(', ');
    throw new InputError(`${source.folder.path} ${problem}. Choose with --agent or ${flag}: ${names}`);
  }
  const scored = entry.trials.filter((trial) => trial.status === 'scored');
  return {
    agent: entry.name,
    basis: scoring.basis(entry),
    unscored: entry.planned.length - scored.length,
    refused: scored.filter(({ result }) => scoring.wasRefused(result)).length,
    measures: scored.flatMap(scoring.measures),
  };
}

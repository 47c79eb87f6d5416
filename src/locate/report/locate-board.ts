import { withoutName } from '../../agents/index.js';
import {
  type Basis,
  type Board,
  boardsOf,
  type Entry,
  entriesOf,
  isBaseline,
  isOracle,
  type RunSource,
} from '../../document/index.js';
import { groupBy, mean } from '../../stats/index.js';
import type { LocateResult, RepositoryFeatures } from '../result.js';
import {
  agentStanding,
  type ScoredAgent,
  type ScoredLocateTrial,
  scoredAgents,
} from '../scoring/summarize.js';

export interface LocateEntry extends Entry<LocateResult>, ScoredAgent {
  vulnerable: ScoredLocateTrial[];
  patched: ScoredLocateTrial[];
  /** File F1 by task, as the mean of its repeats. */
  taskF1: Map<string, number>;
}

export type Task = LocateResult['case'] & { id: string; labels: number; features?: RepositoryFeatures };

export interface LocateBoard extends Board<LocateEntry> {
  /** The tasks that have a scored trial in phase A. */
  facts: Map<string, Task>;
  /** The entries from which to judge what is hard: no baseline, unless there is nothing else. */
  contenders: LocateEntry[];
}

/** Each board's entries stand best first, and the oracle last. */
export function locateBoards(sources: readonly RunSource<LocateResult>[]): LocateBoard[] {
  return boardsOf('Locate', entriesOf(sources).map(locateEntry), locateBasis).map((board) => {
    const entries = board.entries.toSorted((a, b) => standing(b) - standing(a) || (a.name < b.name ? -1 : 1));
    const asked = entries.filter(({ vulnerable }) => vulnerable.length > 0);
    const agents = asked.filter((entry) => !isBaseline(entry));
    const guessers = asked.filter(
      (entry) => !isOracle(entry) && withoutName(entry.agent) !== 'baseline:abstain',
    );
    return {
      ...board,
      entries,
      facts: taskFacts(entries),
      contenders: agents.length > 0 ? agents : guessers,
    };
  });
}

const standing = (entry: LocateEntry): number => agentStanding(entry.summary, isOracle(entry));

function locateEntry(entry: Entry<LocateResult>): LocateEntry {
  const agent = scoredAgents(entry.source.run).get(entry.agent) as ScoredAgent;
  const phases = groupBy(agent.scored, ({ result }) => result.phase);
  const vulnerable = phases.get('a') ?? [];
  const repeats = [...groupBy(vulnerable, ({ key }) => key.case)];
  return {
    ...entry,
    ...agent,
    vulnerable,
    patched: phases.get('b') ?? [],
    taskF1: new Map(repeats.map(([task, own]) => [task, mean(own.map(({ score }) => score.file_f1))])),
  };
}

export function locateBasis({ source, planned, trials }: Entry<LocateResult>): Basis {
  const scored = trials.filter((trial) => trial.status === 'scored');
  return {
    protocol: scored[0]?.result.protocol ?? String(source.run.manifest.pins.protocol),
    tasks: new Set(planned.map((key) => key.case)),
    answers: new Map(
      scored
        .filter(({ result }) => result.phase === 'a')
        .map(({ key, result }) => [key.case, result.labels.toSorted().join('\n')]),
    ),
  };
}

/** Upstream's result files name no repository, so each task stands for its own. */
export function lacksRepositories({ entries }: LocateBoard): boolean {
  return entries.some(({ vulnerable, patched }) => {
    const first = vulnerable[0] ?? patched[0];
    return first !== undefined && first.result.case.project === first.key.case;
  });
}

/** A trial of our own knows more of its task than an imported one. */
function taskFacts(entries: LocateEntry[]): Map<string, Task> {
  const facts = new Map<string, Task>();
  for (const { key, result } of entries.flatMap(({ vulnerable }) => vulnerable)) {
    if (facts.get(key.case)?.features) continue;
    const { labels, snapshot } = result;
    facts.set(key.case, {
      id: key.case,
      ...result.case,
      labels: labels.length,
      features: snapshot?.features,
    });
  }
  return facts;
}

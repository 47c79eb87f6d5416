import { agentName, withoutName } from '../agents/index.js';
import type { StoredTrial, TrialKey } from '../runs/index.js';
import { groupBy } from '../stats/index.js';
import { type Note, note } from './document.js';
import type { RunSource } from './folder.js';
import { chapterId } from './routes.js';

/** One agent in one folder. The same agent in another folder is another entry: their trials are never pooled. */
export interface Entry<Result> {
  name: string;
  agent: string;
  source: RunSource<Result>;
  planned: TrialKey[];
  trials: StoredTrial<Result>[];
  pending: TrialKey[];
}

export function entriesOf<Result>(sources: readonly RunSource<Result>[]): Entry<Result>[] {
  const byAgent = ({ agent }: TrialKey): string => agent;
  const entries = sources.flatMap((source) => {
    const trials = groupBy(source.run.trials, ({ key }) => key.agent);
    const pending = groupBy(source.run.pending, byAgent);
    return [...groupBy(source.run.manifest.planned, byAgent)].map(([agent, planned]) => ({
      agent,
      source,
      planned,
      trials: trials.get(agent) ?? [],
      pending: pending.get(agent) ?? [],
    }));
  });
  const namesakes = groupBy(entries, ({ agent }) => agentName(agent));
  return entries.map((entry) => {
    const name = agentName(entry.agent);
    const others = namesakes.get(name)?.filter((other) => other !== entry) ?? [];
    if (others.some(({ source }) => source === entry.source)) return { ...entry, name: entry.agent };
    return { ...entry, name: others.length === 0 ? name : `${name} (${entry.source.folder.name})` };
  });
}

export const isBaseline = ({ agent }: { agent: string }): boolean =>
  withoutName(agent).startsWith('baseline:');
export const isOracle = ({ agent }: { agent: string }): boolean => withoutName(agent) === 'baseline:oracle';

/** What an entry was measured on. */
export interface Basis {
  protocol: string;
  tasks: Set<string>;
  /** For each task, what it was scored against, as far as that is known. */
  answers: Map<string, string>;
}

export interface Board<Item> extends Basis {
  /** The id is unique in the report. */
  id: string;
  title: string;
  entries: Item[];
  /** Why this board stands apart from the others, if there are any. */
  apart: Note[];
}

/** Puts together the entries that may be ranked together. */
export function boardsOf<Item extends { name: string }>(
  title: string,
  entries: readonly Item[],
  basisOf: (entry: Item) => Basis,
): Board<Item>[] {
  const groups: (Basis & { entries: Item[] })[] = [];
  for (const entry of entries) {
    const basis = basisOf(entry);
    const group = groups.find((other) => differenceOf(other, basis) === undefined);
    if (!group) groups.push({ ...basis, entries: [entry] });
    else {
      group.entries.push(entry);
      for (const [task, answer] of basis.answers) group.answers.set(task, answer);
    }
  }
  const titleOf = (index: number): string => (groups.length > 1 ? `${title} ${index + 1}` : title);
  return groups.map((group, index) => {
    const others = groups.flatMap((other, at) =>
      other === group ? [] : `${titleOf(at)} has ${differenceOf(group, other)}`,
    );
    return {
      ...group,
      id: chapterId(title, index),
      title: titleOf(index),
      apart: others.length > 0 ? [note(`Ranked apart: ${others.join('; ')}.`)] : [],
    };
  });
}

/** What keeps `other` from being ranked with `ours`. */
export function differenceOf(ours: Basis, other: Basis): string | undefined {
  if (ours.protocol !== other.protocol) return `another protocol (${other.protocol})`;
  if (ours.tasks.size !== other.tasks.size || [...other.tasks].some((task) => !ours.tasks.has(task)))
    return 'other tasks';
  const disputed = [...other.answers].some(([task, answer]) => (ours.answers.get(task) ?? answer) !== answer);
  return disputed ? 'other labels or tests for the same tasks' : undefined;
}

/** Competition ranking of scores sorted best first: equal scores share a place, and null takes none. */
export function ranksOf(scores: readonly (number | null)[]): (number | null)[] {
  const ranked = scores.filter((score) => score !== null);
  return scores.map((score) =>
    score === null ? null : ranked.filter((other) => other > score + 1e-12).length + 1,
  );
}

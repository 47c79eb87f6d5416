import { isOracle } from '../document/index.js';
import type { Estimate } from '../stats/index.js';
import { type CaseScore, casesThatAre, estimateOn, type Memory, unseenByAll } from './measure-memory.js';

/** How well a model names a case's files without the code. */
export interface ClosedBookSummary {
  /** Over the `n_cases` for which it named files. */
  mean_file_f1: number | null;
  file_f1_interval: Estimate['interval'];
  n_cases: number;
  /** The cases for which it named a label. */
  n_seen: number;
  /** The cases that are neither seen nor unseen, for a refusal, an error or no answer. */
  n_not_measured: number;
}

export function summarizeClosedBook(memory: Memory): ClosedBookSummary {
  const { mean, interval, n } = estimateOn(memory.closedBook);
  return {
    mean_file_f1: mean,
    file_f1_interval: interval,
    n_cases: n,
    n_seen: casesThatAre(memory, 'seen').length,
    n_not_measured: casesThatAre(memory, 'not measured').length,
  };
}

export function unseenScore(memory: Memory): Estimate {
  return estimateOn(memory.withCode, casesThatAre(memory, 'unseen'));
}

export interface Contender {
  agent: string;
  /** False for an agent that cannot have learnt an answer, such as a baseline. */
  isModel: boolean;
  withCode: Map<string, CaseScore>;
  /** Only if it was asked without the code. */
  memory?: Memory;
}

/** Every agent's score with the code, on the cases that each model missed without it. */
export interface UnseenRanking {
  n_cases: number;
  /** Best first. */
  agents: (Estimate & { agent: string })[];
}

/** A model that was never asked without the code may know any of the cases. Like the oracle, it takes no place. */
export function rankOnUnseen(contenders: readonly Contender[]): UnseenRanking | undefined {
  const ranked = contenders
    .filter((one) => one.withCode.size > 0 && !isOracle(one))
    .filter(({ isModel, memory }) => memory !== undefined || !isModel);
  const memories = ranked.flatMap(({ memory }) => memory ?? []);
  if (memories.length === 0 || ranked.length < 2) return undefined;
  // Agents are ranked on the very same cases, so one that any of them lacks a score for is left out.
  const cases = unseenByAll(memories).filter((id) => ranked.every(({ withCode }) => withCode.has(id)));
  const agents = ranked
    .map(({ agent, withCode }) => ({ agent, ...estimateOn(withCode, cases) }))
    .sort((a, b) => (b.mean ?? 0) - (a.mean ?? 0) || (a.agent < b.agent ? -1 : 1));
  return { n_cases: cases.length, agents };
}

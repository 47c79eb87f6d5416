import {
  type CaseScore,
  CLOSED_BOOK,
  type ClosedBookSummary,
  type Contender,
  gainFromCode,
  isClosedBook,
  type Memory,
  type MemoryRow,
  type MemoryTerms,
  meansByCase,
  measureMemory,
  summarizeClosedBook,
  unseenScore,
} from '../../memory/index.js';
import type { TrialKey } from '../../runs/index.js';
import type { Estimate } from '../../stats/index.js';
import type { ScoredLocateTrial } from './summarize.js';

export const LOCATE_TERMS: MemoryTerms = { score: 'File F1', format: 'score', unit: 'case', hasGain: true };

/** Both are absent for an agent that was not asked without the code. */
export interface MemorySummary {
  closed_book?: ClosedBookSummary & {
    /** Phase A's File F1 less the closed-book one, on the cases that have both. */
    gain_from_code: Estimate;
  };
  /** Phase A, on the cases where the model named files without the code and none was a label. */
  unseen?: { mean_file_f1: number | null; file_f1_interval: Estimate['interval']; n_cases: number };
}

export function contenderOf(agent: string, planned: TrialKey[], scored: ScoredLocateTrial[]): Contender {
  const asked = planned.filter(isClosedBook);
  const answered = scored
    .filter(({ result }) => result.phase === CLOSED_BOOK && result.answer === 'files')
    .map(caseScore);
  const withCode = scored.filter(({ result }) => result.phase === 'a').map(caseScore);
  return {
    agent,
    isModel: scored.some(({ result }) => result.effort !== undefined),
    withCode: meansByCase(withCode),
    memory: asked.length > 0 ? measureMemory({ asked, answered, withCode }) : undefined,
  };
}

function caseScore({ key, result, score }: ScoredLocateTrial): CaseScore {
  return { case: key.case, project: result.case.project, value: score.file_f1 };
}

export function summarizeMemory(memory: Memory | undefined): MemorySummary {
  if (memory === undefined) return {};
  const { mean, interval, n } = unseenScore(memory);
  return {
    closed_book: { ...summarizeClosedBook(memory), gain_from_code: gainFromCode(memory) },
    unseen: { mean_file_f1: mean, file_f1_interval: interval, n_cases: n },
  };
}

export function memoryRow(agent: string, { closed_book: closedBook, unseen }: MemorySummary): MemoryRow[] {
  if (!closedBook || !unseen) return [];
  const { mean_file_f1: mean, file_f1_interval: interval, n_cases: n } = unseen;
  return [{ agent, closedBook, gain: closedBook.gain_from_code, unseen: { mean, interval, n } }];
}

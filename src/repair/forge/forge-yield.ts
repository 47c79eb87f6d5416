import { groupBy, quantile } from '../../stats/index.js';
import { alignColumns, paragraphs } from '../../tables/index.js';
import type { ForgeResult } from './forge-tasks.js';
import { REFUSAL_CAUSES, type RefusalCause } from './refusal.js';

export interface ForgeYield {
  forged: number;
  rejected: number;
  by_ecosystem: { ecosystem: string; cases: number; forged: number }[];
  refusals: { cause: RefusalCause; cases: number }[];
  /** Of the forged tasks, without their set-up. */
  median_seconds: number | null;
}

export function forgeYield(results: readonly ForgeResult[]): ForgeYield {
  const forged = results.filter((result) => result.status === 'forged');
  const causes = results.flatMap((result) => (result.status === 'rejected' ? result.cause : []));
  const times = forged.map(({ seconds, setup_seconds }) => seconds - setup_seconds).sort((a, b) => a - b);
  const mostFirst = (a: { cases: number }, b: { cases: number }): number => b.cases - a.cases;
  return {
    forged: forged.length,
    rejected: causes.length,
    by_ecosystem: [...groupBy(results, ({ ecosystem }) => ecosystem ?? 'not stated')]
      .map(([ecosystem, own]) => ({
        ecosystem,
        cases: own.length,
        forged: own.filter(({ status }) => status === 'forged').length,
      }))
      .sort(mostFirst),
    refusals: [...groupBy(causes, (cause) => cause)]
      .map(([cause, own]) => ({ cause, cases: own.length }))
      .sort(mostFirst),
    median_seconds: forged.length > 0 ? quantile(times, 0.5) : null,
  };
}

export function formatYield({
  forged,
  rejected,
  by_ecosystem,
  refusals,
  median_seconds,
}: ForgeYield): string {
  const total = forged + rejected;
  const time =
    median_seconds === null ? '' : ` The median took ${Math.round(median_seconds)} s, without set-up.`;
  return paragraphs(
    `Forged ${forged} of ${total} cases (${Math.round((100 * forged) / total)}%).${time}`,
    alignColumns([
      ['Ecosystem', 'Cases', 'Forged'],
      ...by_ecosystem.map((row) => [row.ecosystem, row.cases, row.forged]),
    ]),
    refusals.length > 0 &&
      alignColumns([
        ['Refused because', 'Cases'],
        ...refusals.map(({ cause, cases }) => [REFUSAL_CAUSES[cause], cases]),
      ]),
  );
}

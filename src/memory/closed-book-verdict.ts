import type { Detail } from '../document/index.js';

/** How a report labels one closed-book trial. A hit is neither good nor bad, but it weakens the score with the code. */
export function closedBookVerdict(
  submitted: readonly string[],
  labels: readonly string[],
): Detail['verdict'] {
  if (submitted.length === 0 || labels.length === 0) return { text: 'not measured', tone: 'muted' };
  return submitted.some((path) => labels.includes(path))
    ? { text: 'named a label', tone: 'warn' }
    : { text: 'named no label', tone: 'muted' };
}

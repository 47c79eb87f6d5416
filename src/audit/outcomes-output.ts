import { join } from 'node:path';
import { OUTCOMES_FILE } from '../formats/index.js';
import { assertReplaceable, jsonLinesOutput } from '../host/index.js';

const OUTCOME_LIST = jsonLinesOutput('a list of outcomes', [
  'format',
  'instance',
  'outcome',
  'agent',
  'evidence',
]);

/** Refuses an output folder whose `outcomes.jsonl` no audit wrote. */
export function assertOutcomesReplaceable(dir: string): Promise<void> {
  return assertReplaceable(join(dir, OUTCOMES_FILE), OUTCOME_LIST);
}

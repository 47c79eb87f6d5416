import type { Case } from '../../cases/index.js';
import type { WitnessTest } from '../../formats/index.js';

/** What a task is forged from. */
export interface ForgeSubject {
  item: Case;
  /** Becomes `advisory.md`, and helps to tell which tests belong. */
  advisoryText?: string;
  /** The hidden test, in place of the maintainer's. */
  witness?: WitnessTest;
}

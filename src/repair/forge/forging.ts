import type { FixOnDisk } from '../../cases/index.js';
import type { TestLimits } from '../environment/test-sandbox.js';
import type { Changes } from '../patches/changes.js';
import type { Draft } from './draft.js';
import type { ForgeOptions } from './forge-task.js';
import type { ForgeSubject } from './subjects.js';

/** `security_tests` of a draft until they are known. The environment does not depend on them. */
export const NOT_CHOSEN = [{ id: '?', file: '?', why: '?' }];

/** What the steps of forging one task share. */
export interface Forging {
  subject: ForgeSubject;
  whole: FixOnDisk;
  /** The two parts of `whole`. */
  fix: Changes;
  tests: Changes;
  fixDate?: string;
  draft: Draft;
  options: ForgeOptions;
  limits: TestLimits;
  /** The time spent in set-up so far. */
  setupMs: number;
}

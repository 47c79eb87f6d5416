import type { EnvironmentRecord } from '../environment/environment.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import type { Twins } from '../twins/make-twins.js';

/** Paths inside an exported task's `tests/`. */
export const VERIFIER_FILES = {
  /** Two folders down, where the package's own code stands, so that it finds `assets/`. */
  program: 'dist/harbor/verifier.mjs',
  task: 'task',
  environment: 'environment',
  measured: 'measured.json',
};

/** What the export learnt of the task. */
export type Measured = Omit<PreparedTask, 'environment' | 'roleOf'> & {
  built: EnvironmentRecord;
  twins: Twins;
  suiteTwins: Twins;
};

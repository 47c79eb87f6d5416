import { basename, join } from 'node:path';
import { eachAtOnce, type ParallelOptions } from '../each-task.js';
import type { EnvironmentOptions } from '../environment/environment.js';
import { storeBaseline } from '../grading/baseline.js';
import { maintainerChanges, prepareTask } from '../grading/prepared-task.js';
import { FLAKY } from '../grading/steady-runs.js';
import { NO_CHANGES } from '../patches/changes.js';
import type { Strength } from '../results/strength.js';
import { STRENGTH_FILE } from '../tasks/checking-files.js';
import { loadTask } from '../tasks/load-task.js';
import { META_FILE, TEST_SCRIPT } from '../tasks/task-files.js';
import { type CheckedPatch, checkPatches } from './check-patches.js';
import {
  checkFixed,
  checkRegression,
  checkVulnerable,
  listing,
  type PhaseFindings,
  securityIds,
} from './check-phases.js';
import type { Phase } from './phases.js';
import { promptWarnings } from './prompt-warnings.js';
import { type Repetition, repeatSecurity } from './repeat-tests.js';

export type PhaseState = 'waiting' | 'running' | 'passed' | 'failed';

export interface TaskValidation {
  id: string;
  valid: boolean;
  build: PhaseState;
  /** `waiting` at the end: an earlier step failed. */
  phases: Record<Phase, PhaseState>;
  errors: string[];
  warnings: string[];
  /** Left out of grading from now on. */
  flaky: string[];
  security_tests: number;
  regression_tests: number;
  /** The wrong and right patches that the task carries. They run only if the three phases pass. */
  patches: CheckedPatch[];
  /** As `strength.json` has it. Null if it was not measured for these tests. */
  strength: Strength | null;
}

export interface ValidateOptions extends EnvironmentOptions, ParallelOptions, Repetition {
  /** Called with a task's state so far, whenever it changes. */
  onProgress?(validation: TaskValidation): void;
}

export function waitingValidation(id: string): TaskValidation {
  const phases = { vulnerable: 'waiting', fixed: 'waiting', regression: 'waiting' } as const;
  return {
    id,
    valid: false,
    build: 'waiting',
    phases,
    errors: [],
    warnings: [],
    flaky: [],
    security_tests: 0,
    regression_tests: 0,
    patches: [],
    strength: null,
  };
}

/** CVE-Bench's three phases, through the very path that grades a trial. */
export function validateTasks(
  taskDirs: readonly string[],
  options: ValidateOptions = {},
): Promise<TaskValidation[]> {
  const items = taskDirs.map((dir) => ({ dir, state: waitingValidation(basename(dir)) }));
  return eachAtOnce(
    items,
    options,
    ({ dir, state }) => validate(dir, state, options),
    ({ state }, message) => {
      if (state.build === 'running') state.build = 'failed';
      for (const [phase, now] of Object.entries(state.phases))
        if (now === 'running') state.phases[phase as Phase] = 'failed';
      state.errors.push(message);
      options.onProgress?.(state);
      return state;
    },
  );
}

async function validate(
  dir: string,
  state: TaskValidation,
  options: ValidateOptions,
): Promise<TaskValidation> {
  state.build = 'running';
  options.onProgress?.(state);
  const prepared = await prepareTask(await loadTask(dir), options);
  const { environment, baseline } = prepared;
  const leftOut = { ...baseline.left_out };
  state.build = 'passed';
  state.warnings.push(...environment.built.warnings);

  function start(phase: Phase): void {
    state.phases[phase] = 'running';
    options.onProgress?.(state);
  }
  function end(phase: Phase, findings: PhaseFindings): void {
    const file = environment.task.meta.security_tests ? META_FILE : TEST_SCRIPT;
    state.phases[phase] = findings.error ? 'failed' : 'passed';
    if (findings.error)
      state.errors.push(`${phase}: ${phase === 'regression' ? dir : join(dir, file)}: ${findings.error}`);
    state.warnings.push(...(findings.warnings ?? []));
    Object.assign(leftOut, findings.leftOut);
  }

  start('vulnerable');
  const before = await repeatSecurity(prepared, NO_CHANGES, options);
  end('vulnerable', checkVulnerable(prepared, before));

  start('fixed');
  const fix = await maintainerChanges(prepared, options);
  const after = await repeatSecurity(prepared, fix.source, options);
  end('fixed', checkFixed(prepared, before, after));

  start('regression');
  end('regression', await checkRegression(prepared, fix, options));
  if (baseline.unsound && state.errors.length === 0) state.errors.push(`${dir}: ${baseline.unsound}`);
  if (state.errors.length === 0) {
    const steady = { ...baseline, left_out: leftOut };
    await storeBaseline(environment, steady);
    const { patches, errors, warnings } = await checkPatches(
      { ...prepared, baseline: steady },
      options.signal,
    );
    state.patches = patches;
    state.errors.push(...errors);
    state.warnings.push(...warnings);
  }
  state.strength = prepared.strength ?? null;
  if (!prepared.strength && environment.task.entries.includes(STRENGTH_FILE))
    state.warnings.push(`${STRENGTH_FILE} is of other tests. Run \`vulntrial repair strengthen\` again.`);

  const counts = (id: string): boolean => !Object.hasOwn(leftOut, id);
  state.flaky = Object.keys(leftOut).filter((id) => leftOut[id] === FLAKY);
  const otherwiseLeftOut = Object.keys(leftOut).filter((id) => leftOut[id] !== FLAKY);
  state.security_tests = securityIds(prepared, after).filter(counts).length;
  state.regression_tests = baseline.regression.filter(counts).length;
  state.warnings.push(
    ...listing('flaky, and left out', state.flaky),
    ...listing('their ids change from run to run', baseline.changing_ids),
    ...listing('also left out of grading', otherwiseLeftOut),
    ...(await promptWarnings(environment, fix.source)),
  );
  state.valid = state.errors.length === 0;
  options.onProgress?.(state);
  return state;
}

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ToolAgent } from '../../agents/index.js';
import { programsNamedIn } from '../../ecosystems/index.js';
import { InputError } from '../../errors/index.js';
import { REPAIR_FORMAT } from '../../formats/index.js';
import { assertReplaceable, jsonOutput, withTempDir, writeJson } from '../../host/index.js';
import { type BuildOptions, openEnvironment } from '../environment/build-environment.js';
import { openRepairFix, splitFix } from '../environment/revisions.js';
import { passedIn, runTests, testsOf } from '../environment/test-sandbox.js';
import { outdatedTests } from '../grading/outdated-tests.js';
import { runSecurityTests } from '../grading/run-security-tests.js';
import { NO_CHANGES, writeEntries } from '../patches/changes.js';
import { fixLocations } from '../patches/fix-locations.js';
import { patchFromChanges } from '../patches/git-patch.js';
import { loadTask } from '../tasks/load-task.js';
import type { SecurityTest } from '../tasks/meta.js';
import { META_FILE, TEST_SCRIPT } from '../tasks/task-files.js';
import { validateTasks } from '../validation/validate-task.js';
import { buildPinned, isOneCommit, pinnedSource, writeTaskFiles } from './draft.js';
import { type FoundTests, findSecurityTests } from './find-security-tests.js';
import { neededPart } from './narrow-fix.js';
import { replaceTask } from './replace-task.js';
import type { ForgeSubject } from './subjects.js';
import { CONTROL_TEST, commandSetup, witnessFiles } from './witness.js';
import { workOutSetup } from './work-out-setup.js';
import { advisoryPrompt, locatePrompt, writeDiagnosis } from './write-prompts.js';

const SUITE_LIMIT_SECONDS = 30 * 60;

export interface ForgeOptions extends BuildOptions {
  /** The task's folder is made in this one. */
  outDir: string;
  /** Keeps exactly the tests whose ids match. */
  filter?: RegExp;
  /** For `diagnose.md`: a person's text, or a model to write it. Left out, the task has no such prompt. */
  diagnosis?: string | ToolAgent;
  /** Packages that the tests need and the project does not declare. */
  extraPackages?: readonly string[];
  /** With a witness, for a project with no known runner: its tests as one command. Default: its build. */
  testCommand?: string;
  /** Replaces a folder of the same name. */
  force?: boolean;
  onStep?(step: string): void;
}

export interface ForgedTask {
  id: string;
  dir: string;
  security_tests: SecurityTest[];
  /** Other tests that the fix turns. */
  rejected_tests: FoundTests['rejected'];
  regression_tests: number;
  warnings: string[];
}

/** Makes a validated task of a case. An InputError says why none can be made, and then nothing is written. */
export async function forgeTask(subject: ForgeSubject, given: ForgeOptions): Promise<ForgedTask> {
  const { item, witness } = subject;
  const options = { ...given, force: false };
  const id = item.id.replace(/[^\w.-]+|^\.+/g, '_');
  const target = resolve(options.outDir, id);
  if (existsSync(target) && !(given.force && existsSync(join(target, META_FILE)))) {
    throw new InputError(`${target} is there already. Add --force to replace a task.`);
  }
  await assertReplaceable(join(target, META_FILE), jsonOutput('a task', ['forged']));
  const whole = await openRepairFix(item, { baseDir: '.', where: item.origin }, options);
  const { fix, tests } = await splitFix(whole);
  if (fix.size === 0) throw new InputError('the two revisions have the same source code');
  if (tests.size === 0 && !witness) {
    throw new InputError(
      'the fixed revision adds and changes no test. An audit can supply one: see --witness',
    );
  }
  const setup = await workOutSetup(whole, fix, options.extraPackages ?? []).catch((error) => {
    if (!witness || !(error instanceof InputError)) throw error;
    return commandSetup(
      options.testCommand ?? [witness.setup, witness.build ?? 'true'].filter(Boolean).join(' && '),
    );
  });
  const meta = {
    format: REPAIR_FORMAT,
    aliases: item.aliases,
    cwe: item.cwe,
    source: {
      vulnerable: await pinnedSource(item.vulnerable, whole.before, options),
      fixed: await pinnedSource(item.fixed, whole.after, options),
    },
    tests: setup.tests,
    toolchains: witness && programsNamedIn([witness.setup, witness.build, witness.run].join('\n')),
  };

  return withTempDir(async (scratch) => {
    const dir = join(scratch, id);
    const writeMeta = (more: object): Promise<void> => writeJson(join(dir, META_FILE), { ...meta, ...more });
    options.onStep?.('building');
    // The maintainer's tests are not chosen yet, and the environment does not depend on them.
    await writeMeta(witness ? {} : { security_tests: [{ id: '?', file: '?', why: '?' }] });
    if (witness) await writeEntries(dir, witnessFiles(witness));
    const draft = await buildPinned(dir, setup, options);

    options.onStep?.('running the tests on both revisions');
    const timeoutMs = (options.testTimeoutSeconds ?? SUITE_LIMIT_SECONDS) * 1000;
    const request = { changes: fix, timeoutMs, signal: options.signal };
    const oneCommit = await isOneCommit(item, options);
    const changed = await fixLocations(draft.repo, fix);
    const clues = {
      ids: [item.id, ...item.aliases],
      text: subject.advisoryText,
      filter: options.filter,
      oneCommit,
      changedFunctions: changed.flatMap(({ functions }) => functions).length,
    };
    const found = witness ? undefined : await findSecurityTests(draft, { fix, tests, clues }, request);
    const passedBefore = passedIn(await runTests(draft, { ...request, changes: NO_CHANGES }));
    const maintainers = { source: fix, whole: new Map([...fix, ...tests]) };
    const leftOut = await outdatedTests(draft, passedBefore, maintainers, request);
    const witnessed = witness ? testsOf(await runSecurityTests(draft, request)) : [];
    if (witnessed.some(({ id, outcome }) => id === CONTROL_TEST && outcome !== 'passed'))
      leftOut[CONTROL_TEST] = 'it does not exit with 0 on the fixed revision';
    await writeMeta({ security_tests: found?.kept });
    const environment = await openEnvironment(await loadTask(dir), options);

    options.onStep?.('writing the prompts');
    const needed = oneCommit ? fix : await neededPart(environment, request);
    const confirmed = witness && [{ file: witness.file, functions: [witness.function].filter(Boolean) }];
    const locations = confirmed ?? (await fixLocations(environment.repo, needed));
    const advisory = advisoryPrompt(subject, locations);
    const diff = String(await patchFromChanges(environment.repo, needed));
    const diagnosis =
      typeof options.diagnosis === 'object'
        ? await writeDiagnosis(options.diagnosis, { advisory, diff, locations }, options.signal)
        : options.diagnosis;
    await writeTaskFiles(dir, { 'advisory.md': advisory, 'locate.md': locatePrompt(locations) });
    if (diagnosis) await writeTaskFiles(dir, { 'diagnose.md': diagnosis });

    options.onStep?.('validating');
    const rejected = found?.rejected ?? [];
    const forged = { filter: options.filter?.source, with: options.extraPackages, rejected_tests: rejected };
    const complete = { security_tests: found?.kept, left_out: leftOut, fix_locations: locations, forged };
    await writeMeta(complete);
    const [validation] = await validateTasks([dir], options);
    if (!validation?.valid) {
      throw new InputError(
        `the task is not valid: ${validation?.errors.join('\n').replaceAll(`${dir}/`, '')}`,
      );
    }
    for (const flaky of validation.flaky) leftOut[flaky] = 'flaky';
    await writeMeta(complete);

    await replaceTask(dir, target);
    const { regression_tests, warnings } = validation;
    const kept = found?.kept ?? [
      { id: 'witness', file: TEST_SCRIPT, why: 'an audit confirmed the fault with it' },
    ];
    return { id, dir: target, security_tests: kept, rejected_tests: rejected, regression_tests, warnings };
  });
}

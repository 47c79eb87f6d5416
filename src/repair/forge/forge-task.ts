import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ToolAgent } from '../../agents/index.js';
import { fixDateOf } from '../../cases/index.js';
import { programsNamedIn, setupScript } from '../../ecosystems/index.js';
import { InputError } from '../../errors/index.js';
import { REPAIR_FORMAT } from '../../formats/index.js';
import { assertReplaceable, fillTemplate, jsonOutput, removeTree } from '../../host/index.js';
import type { BuildOptions } from '../environment/build-environment.js';
import { forgetRuns, keptRuns } from '../environment/kept-runs.js';
import { openRepairFix, splitFix } from '../environment/revisions.js';
import { forgetBaselines } from '../grading/baseline.js';
import { fixLocations } from '../patches/fix-locations.js';
import type { Strength } from '../results/strength.js';
import { type StrengthenedTask, strengthenTask } from '../strength/strengthen-task.js';
import type { SecurityTest } from '../tasks/meta.js';
import { DRAFT_ENDING, META_FILE, TEST_SCRIPT } from '../tasks/task-files.js';
import { REFUSAL_FILE, startDraft } from './draft.js';
import { finishDraft } from './finish-draft.js';
import { type Forging, NOT_CHOSEN } from './forging.js';
import { findHiddenTests } from './hidden-tests.js';
import { pinSources } from './pin-sources.js';
import { Refusal, refusing } from './refusal.js';
import { replaceTask } from './replace-task.js';
import type { ForgeSubject } from './subjects.js';
import { advisoryPrompt, locatePrompt } from './write-prompts.js';

const SUITE_LIMIT_SECONDS = 10 * 60;

export interface ForgeOptions extends BuildOptions {
  /** The task's folder is made in this one. */
  outDir: string;
  /** Keeps exactly the tests whose ids match. */
  filter?: RegExp;
  /** For `diagnose.md`: a person's text, or a model to write it. Left out, the task has no such prompt. */
  diagnosis?: string | ToolAgent;
  /** A model that may propose a set-up, or rewrite a test, where forge alone would refuse. */
  agent?: ToolAgent;
  /** Packages that the tests need and the project does not declare. */
  extraPackages?: readonly string[];
  /** A shell command that installs the project, run in its tree with the network. */
  setupCommand?: string;
  /** A shell command that runs the tests. Unless it writes `$REPORT`, its exit code is the one result. */
  testCommand?: string;
  /** With false, the task's strength is not measured. */
  strength?: boolean;
  /** Replaces a folder of the same name. */
  force?: boolean;
  onStep?(step: string): void;
}

export interface ForgedTask {
  id: string;
  dir: string;
  security_tests: SecurityTest[];
  /** Other tests that the fix turns. */
  rejected_tests: { id: string; why: string }[];
  regression_tests: number;
  strength?: Strength;
  warnings: string[];
  /** Of those that it took, the seconds spent in installing and compiling. */
  setup_seconds: number;
}

export function taskIdOf({ item }: ForgeSubject): string {
  return item.id.replace(/[^\w.-]+|^\.+/g, '_');
}

/** Makes a validated task of a case. An InputError says why none can be made, and a draft is then left beside it. */
export async function forgeTask(subject: ForgeSubject, given: ForgeOptions): Promise<ForgedTask> {
  const { item, witness } = subject;
  const options = { ...given, force: false };
  const id = taskIdOf(subject);
  const target = resolve(options.outDir, id);
  if (existsSync(target) && !(given.force && existsSync(join(target, META_FILE)))) {
    throw new InputError(`${target} is there already. Add --force to replace a task.`);
  }
  await assertReplaceable(join(target, META_FILE), jsonOutput('a task', ['forged']));
  const whole = await openRepairFix(item, { baseDir: '.', where: item.origin }, options).catch(
    refusing('source'),
  );
  const { fix, tests } = await splitFix(whole);
  if (fix.size === 0) throw new Refusal('no-fix', 'the two revisions have the same source code');
  if (tests.size === 0 && !witness) {
    throw new Refusal(
      'no-test',
      'the fixed revision adds and changes no test. An audit can supply one: see --witness',
    );
  }

  const draft = await startDraft(`${target}${DRAFT_ENDING}`, { ...options, keptRuns: keptRuns() });
  const source = await pinSources(draft.dir, item, whole, options);
  await draft.update({
    format: REPAIR_FORMAT,
    aliases: item.aliases,
    cwe: item.cwe,
    project: source.fixed.type === 'zip' ? item.project.split(/[\\/]/).at(-1) || undefined : undefined,
    source,
    tests: {},
    toolchains: witness && programsNamedIn([witness.setup, witness.build, witness.run].join('\n')),
    security_tests: witness ? undefined : NOT_CHOSEN,
  });
  const forging: Forging = {
    ...{ subject, whole, fix, tests, draft, options },
    fixDate: await fixDateOf(item, options),
    limits: { timeoutMs: (options.testTimeoutSeconds ?? SUITE_LIMIT_SECONDS) * 1000, signal: options.signal },
    setupMs: 0,
  };
  try {
    const hidden = await findHiddenTests(forging);
    const { regression_tests, warnings } = await finishDraft(forging, hidden);
    const measured = options.strength === false ? undefined : await measureStrength(forging);
    await forgetRuns(hidden.environment);
    // Forge measured with few runs. The first trial measures with as many as any other task gets.
    await forgetBaselines(hidden.environment);
    await removeTree(join(draft.dir, REFUSAL_FILE));
    await replaceTask(draft.dir, target);
    return {
      ...{ id, dir: target, regression_tests, strength: measured?.strength },
      warnings: [...warnings, ...(measured?.notes ?? [])],
      security_tests: measured?.security_tests ??
        hidden.found?.kept ?? [
          { id: 'witness', file: TEST_SCRIPT, why: 'an audit confirmed the fault with it' },
        ],
      rejected_tests: hidden.found?.rejected.map((test) => ({ id: test.id, why: test.why })) ?? [],
      setup_seconds: Math.round(forging.setupMs / 1000),
    };
  } catch (error) {
    if (!(error instanceof InputError) || options.signal?.aborted) throw error;
    throw await leaveDraft(
      forging,
      error instanceof Refusal ? error : new Refusal('other', error.message, { cause: error }),
    );
  }
}

/** A task that is valid stays, whatever goes wrong here. */
async function measureStrength({ draft, options }: Forging): Promise<Partial<StrengthenedTask>> {
  options.onStep?.("measuring the task's strength");
  return strengthenTask(draft.dir, { ...options, keptRuns: keptRuns() }).catch((error) => {
    if (!(error instanceof InputError) || options.signal?.aborted) throw error;
    return { notes: [`its strength was not measured: ${error.message}`] };
  });
}

/** Writes what forge knows without a passing test, so that a person has only the refusal's cause to deal with. */
async function leaveDraft({ subject, whole, fix, draft }: Forging, refusal: Refusal): Promise<Refusal> {
  const locations = await fixLocations(whole.before.dir, fix);
  const missing = Object.entries({
    'advisory.md': advisoryPrompt(subject, locations),
    'locate.md': locatePrompt(locations),
    'setup.sh': setupScript(),
  }).filter(([name]) => !existsSync(join(draft.dir, name)));
  await draft.write(Object.fromEntries(missing));
  refusal.message = refusal.message.replaceAll(`${draft.dir}/`, '');
  refusal.draft = draft.dir;
  await draft.abandon(
    fillTemplate('repair/forge/refusal.md', { id: taskIdOf(subject), reason: refusal.message }),
  );
  return refusal;
}

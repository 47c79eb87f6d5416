import { existsSync } from 'node:fs';
import { appendFile, mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '../../errors/index.js';
import { REPAIR_FORMAT } from '../../formats/index.js';
import { assertReplaceable, jsonLines, jsonLinesOutput, readText } from '../../host/index.js';
import { eachAtOnce, type ParallelOptions } from '../each-task.js';
import { formatSchema } from '../results/result.js';
import { strengthSchema } from '../results/strength.js';
import { DRAFT_ENDING, META_FILE } from '../tasks/task-files.js';
import { type ForgeOptions, forgeTask, taskIdOf } from './forge-task.js';
import { REFUSAL_CAUSES, Refusal, type RefusalCause } from './refusal.js';
import type { ForgeSubject } from './subjects.js';

/** In the folder of tasks: a line for each case that a batch has finished. */
const LOG_FILE = 'forged.jsonl';
const MAX_LOG_BYTES = 256 * 2 ** 20;

const test = z.looseObject({ id: z.string(), why: z.string() });
const common = { id: z.string(), ecosystem: z.string().optional(), seconds: z.number() };
const resultSchema = z.discriminatedUnion('status', [
  z.object({
    ...common,
    status: z.literal('forged'),
    security_tests: z.array(test),
    rejected_tests: z.array(test),
    regression_tests: z.int(),
    strength: strengthSchema.optional(),
    warnings: z.array(z.string()),
    setup_seconds: z.number(),
  }),
  z.object({
    ...common,
    status: z.literal('rejected'),
    cause: z.enum(Object.keys(REFUSAL_CAUSES) as RefusalCause[]),
    reason: z.string(),
  }),
]);
const lineSchema = z.intersection(z.object({ format: formatSchema }), resultSchema);

export type ForgeResult = z.infer<typeof resultSchema> & {
  /** The task's folder, or the draft's. */
  dir?: string;
  /** An earlier call finished this case. */
  resumed?: boolean;
};

export interface ForgeTasksOptions extends Omit<ForgeOptions, 'onStep'>, ParallelOptions {
  /** Notes each result in the folder of tasks, and passes over the cases that are noted there. */
  resume?: boolean;
  /** With `resume`, tries again the cases that were refused. */
  retry?: boolean;
  onStep?(id: string, step: string): void;
  onResult?(result: ForgeResult): void;
}

/** Forges several tasks at once. A subject that gives no task is rejected, with the reason. */
export async function forgeTasks(
  subjects: readonly ForgeSubject[],
  options: ForgeTasksOptions,
): Promise<ForgeResult[]> {
  const ids = subjects.map(taskIdOf);
  const twice = ids.find((id, at) => ids.indexOf(id) < at);
  if (twice) throw new InputError(`Two cases would both be the task ${twice}. Give them different ids.`);
  const log = join(options.outDir, LOG_FILE);
  if (options.resume) await assertReplaceable(log, jsonLinesOutput("forge's log", ['format', 'status']));
  const lines =
    options.resume && existsSync(log) ? jsonLines(lineSchema, await readText(log, MAX_LOG_BYTES)) : [];
  const earlier = new Map(lines.map(({ format: _, ...result }) => [result.id, result]));

  function withFolder(result: ForgeResult): ForgeResult {
    const dir = resolve(options.outDir, result.status === 'forged' ? result.id : result.id + DRAFT_ENDING);
    return { ...result, dir: existsSync(join(dir, META_FILE)) ? dir : undefined };
  }
  function finished(id: string): ForgeResult | undefined {
    const noted = options.force ? undefined : earlier.get(id);
    const result = noted && withFolder({ ...noted, resumed: true });
    // A download that failed, or an error of the machine, says nothing about the case.
    const stands =
      result?.status === 'forged'
        ? result.dir
        : !options.retry && !/^(source|other)$/.test(result?.cause ?? '');
    return stands ? result : undefined;
  }
  async function forge(subject: ForgeSubject): Promise<ForgeResult> {
    const id = taskIdOf(subject);
    const result = finished(id) ?? (await attempt(subject, options));
    if (options.resume && !result.resumed) {
      await mkdir(options.outDir, { recursive: true });
      await appendFile(log, `${JSON.stringify({ format: REPAIR_FORMAT, ...result })}\n`);
    }
    const shown = withFolder(result);
    options.onResult?.(shown);
    return shown;
  }
  return eachAtOnce(subjects, options, forge, (subject, reason) => {
    const result = { ...rejection(subject, 'other', reason), seconds: 0 };
    options.onResult?.(result);
    return result;
  });
}

async function attempt(subject: ForgeSubject, options: ForgeTasksOptions): Promise<ForgeResult> {
  const started = performance.now();
  const seconds = (): number => Math.round((performance.now() - started) / 1000);
  const onStep = (step: string): void => options.onStep?.(subject.item.id, step);
  try {
    const { dir: _, ...task } = await forgeTask(subject, { ...options, onStep });
    return { status: 'forged', ...task, ecosystem: subject.item.ecosystem, seconds: seconds() };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...rejection(subject, error.why, error.message), seconds: seconds() };
  }
}

function rejection(subject: ForgeSubject, cause: RefusalCause, reason: string) {
  return {
    status: 'rejected' as const,
    id: taskIdOf(subject),
    ecosystem: subject.item.ecosystem,
    cause,
    reason,
  };
}

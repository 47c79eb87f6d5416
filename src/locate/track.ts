import { existsSync } from 'node:fs';
import { parseAgentSpec, protocolFor, withoutName } from '../agents/index.js';
import { type Case, fixDateOf, keepSnapshot, openSnapshots } from '../cases/index.js';
import { memoizer } from '../host/index.js';
import { CLOSED_BOOK, type ClosedBookQuestion, projectName, recalledPath } from '../memory/index.js';
import type { Track, TrialContext } from '../runs/index.js';
import { functionAnswer } from './functions/function-answer.js';
import { protocolOf } from './functions/protocol.js';
import { type Answer, answerWith, type Locator, type Question } from './locators/locator.js';
import { openLocators, usesTools } from './locators/open-locators.js';
import { describeFiles } from './locators/prompts.js';
import { questionOf } from './locators/question.js';
import { type OpenCase, openCase, type PreparedTask, prepareTask } from './prepare-task.js';
import { type LocateResult, STORED_LOCATE } from './result.js';
import type { LocateSettings } from './settings.js';

export interface LocateInput {
  case: Case;
  phase: LocateResult['phase'];
}

const ORACLE = 'baseline:oracle';
/** Trials of one task follow each other in the plan, so only the last few are worth keeping. */
const TASKS_KEPT = 8;

/** `agents` are set up before the first trial, so that a missing key or sandbox is refused at once. */
export const locateTrack: Track<LocateSettings & { agents: string[] }, LocateInput, LocateResult> = {
  ...STORED_LOCATE,
  async open(settings) {
    const snapshots = openSnapshots(settings.sources);
    const locators = openLocators(settings);
    for (const agent of settings.agents) if (withoutName(agent) !== ORACLE) await locators.get(agent);

    const cases = memoizer<OpenCase>({ max: TASKS_KEPT / 2 });
    const tasks = memoizer<PreparedTask>({ max: TASKS_KEPT });
    async function taskFor(
      input: LocateInput,
      { notify }: Pick<TrialContext, 'notify'>,
    ): Promise<PreparedTask> {
      const phase = input.phase === CLOSED_BOOK ? 'a' : input.phase;
      const name = `${phase} ${input.case.id}`;
      const open = async (): Promise<OpenCase> => openCase(input.case, snapshots, settings);
      const prepare = async (): Promise<PreparedTask> =>
        prepareTask(await cases(input.case.id, open), phase, notify);
      const task = await tasks(name, prepare);
      if (task.tree.dir === undefined) return task;
      // In a long run, the snapshot may have been pruned since the task's last trial.
      await keepSnapshot(task.digest);
      if (existsSync(task.tree.dir)) return task;
      cases.forget(input.case.id);
      tasks.forget(name);
      return tasks(name, prepare);
    }

    return {
      async run({ key, input }, context) {
        const start = performance.now();
        const { tree, facts, functions } = await taskFor(input, context);
        const locator = withoutName(key.agent) === ORACLE ? oracle(facts) : await locators.get(key.agent);
        const ready = performance.now();
        const question = questionOf(input.case.cwe, input.case.cweText);
        const isClosed = input.phase === CLOSED_BOOK;
        const fixDate = isClosed ? await fixDateOf(input.case, settings.sources) : undefined;
        const [named] = isClosed
          ? [await locator.recall?.(closedBookQuestion({ ...input.case, fixDate }, question), context)]
          : await locator.answer(tree, [question], context);
        if (named === undefined) throw new Error(`${key.agent} gave no answer`);
        const given = isClosed ? withMeantPaths(named, { tree, facts }) : named;
        const answer = functions ? await functionAnswer(parseAgentSpec(key.agent), given, functions) : given;
        if (answer.effort === undefined) {
          context.record({ type: 'assistant', text: describeFiles(answer.files) || 'No file.', calls: [] });
        }
        return {
          protocol: protocolName(key.agent, settings),
          agent_version: locator.version,
          ...facts,
          phase: input.phase,
          case: { ...facts.case, fix_date: fixDate },
          answer: answer.type,
          submitted: [...new Set(answer.files.map(({ path }) => path))],
          confidence: answer.confidence,
          effort: answer.effort,
          confined: locator.confined,
          setup_ms: Math.round(ready - start),
          agent_ms: answer.effort?.agent_ms ?? Math.round(performance.now() - ready),
        };
      },
      prefetch: ({ input }, context) => taskFor(input, context),
      close: locators.close,
    };
  },
};

function closedBookQuestion(item: Case, { weaknesses }: Question): ClosedBookQuestion {
  return {
    project: projectName(item) ?? '',
    version: item.vulnerable.type === 'release' ? item.vulnerable.version : undefined,
    date: item.fixDate ?? item.year?.toString(),
    weaknesses,
  };
}

function withMeantPaths(answer: Answer, { tree, facts }: Pick<PreparedTask, 'tree' | 'facts'>): Answer {
  const known = new Set([...tree.files.map(({ path }) => path), ...facts.labels]);
  const files = answer.files.map((file) => ({
    ...file,
    path: recalledPath(file.path, facts.case.project, known),
  }));
  return { ...answer, files };
}

/** The upper bracket: it is told the answer. */
function oracle({ phase, labels }: PreparedTask['facts']): Locator {
  return {
    confined: true,
    answer: async () => [answerWith(phase === 'a' ? labels.map((path) => ({ path })) : [])],
  };
}

function protocolName(agent: string, settings: LocateSettings): string {
  const { assist, permissive } = settings;
  const spec = parseAgentSpec(agent);
  const unchecked = permissive && spec.type !== 'sandboxed';
  const extras = usesTools(spec) ? [assist && 'assist', unchecked && 'permissive'] : [];
  return protocolFor(agent, [protocolOf(settings), ...extras].filter(Boolean).join('+'));
}

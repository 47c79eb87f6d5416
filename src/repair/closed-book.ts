import { posix } from 'node:path';
import { z } from 'zod';
import { defineTool, type Tool, type ToolAgent } from '../agents/index.js';
import { fixDateOf } from '../cases/index.js';
import { describeCwe } from '../cwe/index.js';
import { REPAIR_FORMAT } from '../formats/index.js';
import { askClosedBook, type ClosedBookQuestion, projectName, recalledPath } from '../memory/index.js';
import type { TrialContext } from '../runs/index.js';
import type { EnvironmentOptions } from './environment/environment.js';
import { commitsOf, resolveSource } from './environment/revisions.js';
import type { PreparedTask } from './grading/prepared-task.js';
import type { RepairResult } from './results/result.js';
import type { RepairTask } from './tasks/load-task.js';

const YEAR_IN_ID = /^[A-Z]+-(\d{4})-\d+$/i;
const NO_TESTS = { passed: 0, total: 0 };

/** Nothing for a task that does not say what its project is. */
export function taskProjectName({ id, project, meta }: RepairTask): string | undefined {
  const named = meta.repo?.url || (meta.source && meta.source.vulnerable.type !== 'zip');
  // A local clone gives one word, which may well be the task's id too.
  return projectName({ id: named ? '' : id, project });
}

interface ClosedBookRequest {
  prepared: PreparedTask;
  agent: ToolAgent;
  maxTurns: number;
  options: EnvironmentOptions;
}

/** Asks which files the fix changed, as locate does. Nothing is edited or tested. */
export async function runClosedBook(
  { prepared, agent, maxTurns, options }: ClosedBookRequest,
  context: TrialContext,
): Promise<RepairResult> {
  const { task, built } = prepared.environment;
  const known = new Set([...built.files, ...prepared.fixFiles]);
  let submitted: string[] = [];
  const submit = submitTool((paths) => {
    submitted = [...new Set(paths.map((path) => recalledPath(path, task.project, known)))];
  });
  const question = await questionOf(task, options);
  const { stop, turns, agentMs } = await askClosedBook(agent, { question, submit, maxTurns }, context);
  return {
    format: REPAIR_FORMAT,
    closed_book: { submitted, labels: prepared.fixFiles },
    solved: false,
    failure: stop === 'refused' ? 'refused' : 'no-edit',
    security: NO_TESTS,
    regression: NO_TESTS,
    tampering: [],
    files_changed: 0,
    stop,
    turns,
    agent_ms: Math.round(agentMs),
    test_ms: 0,
    confined: agent.confined,
    project: task.project,
    cwe: task.meta.cwe,
    graded_by: null,
  };
}

async function questionOf(task: RepairTask, { mirrors }: EnvironmentOptions): Promise<ClosedBookQuestion> {
  const { vulnerable, fixed } = task.meta.source ?? commitsOf(task) ?? {};
  const fixDate = fixed && (await fixDateOf({ fixed: resolveSource(fixed, task.dir) }, { mirrors }));
  return {
    project: taskProjectName(task) ?? '',
    version: vulnerable?.type === 'release' ? vulnerable.version : undefined,
    date: fixDate ?? task.id.match(YEAR_IN_ID)?.[1],
    weaknesses: task.meta.cwe.map(describeCwe),
  };
}

function submitTool(take: (paths: string[]) => void): Tool {
  // A list inside a string is sent back to the model. Taken for a path, it would make the task an unseen one.
  const onePath = z.string().refine((text) => !/^\s*\[\s*["'\]]/.test(text), 'must be a list, not a string');
  const paths = z.preprocess((value) => [value].flat(), z.array(onePath));
  return defineTool({
    name: 'submit_vulnerable_files',
    description: 'Ends the task with the files that contain the vulnerability.',
    schema: z.object({ ranked_files: paths.describe('Paths from the repository’s root, most likely first') }),
    run({ ranked_files: given }) {
      const named = given.map((path) => path.trim()).filter(Boolean);
      take(named.map((path) => posix.normalize(path)));
      return { text: 'Submitted.', ends: true };
    },
  });
}

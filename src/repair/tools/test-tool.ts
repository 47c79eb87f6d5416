import { z } from 'zod';
import { defineTool, type Tool } from '../../agents/index.js';
import { passes } from '../../ecosystems/index.js';
import { groupBy } from '../../stats/index.js';
import { type TestRun, withTestSandbox } from '../environment/test-sandbox.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import { keepWrites } from './keep-writes.js';
import type { WorkingTree } from './working-tree.js';

const MAX_LISTED_TESTS = 30;
const MAX_MESSAGE = 1500;
const MAX_OUTPUT = 6000;

/** `run_pytest`, or for another runner `run_tests`: the project's own suite, in a sandbox with the agent's changes. */
export function testTool(prepared: PreparedTask, tree: WorkingTree, signal: AbortSignal): Tool {
  const { environment, limitsMs, roleOf } = prepared;
  const { title } = environment.task.runner;
  return defineTool({
    name: title === 'pytest' ? 'run_pytest' : 'run_tests',
    description: "Run the project's test suite, with no network. Gives a JSON report.",
    schema: z.object({
      args: z
        .union([z.array(z.string()), z.string()])
        .nullish()
        .describe(`Arguments for ${title}, such as a path. Left out, the whole suite runs.`),
    }),
    async run(input) {
      const args = typeof input.args === 'string' ? splitWords(input.args) : (input.args ?? []);
      if (args.some((word) => word.includes('\0')) || args.join(' ').length > 50_000) {
        return {
          text: 'Error: the arguments are too long, or hold a NUL character.',
          error: 'bad-arguments',
        };
      }
      const run = await withTestSandbox(environment, { changes: tree.changes, signal }, async (sandbox) => {
        const result = await sandbox.run({ args, timeoutMs: limitsMs.suite });
        await keepWrites(tree, await sandbox.changes(), roleOf);
        return result;
      });
      return {
        text: JSON.stringify(describeRun(run), null, 1),
        ...(run.process.limit === 'time' && { error: 'timeout' }),
      };
    },
  });
}

/** Words as a shell splits them, with quotes and nothing else. */
export function splitWords(text: string): string[] {
  const words = text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

function describeRun({ report, problem, process }: TestRun): Record<string, unknown> {
  const tests = report?.tests ?? [];
  const counts = [...groupBy(tests, ({ outcome }) => outcome)].map(([outcome, own]) => [outcome, own.length]);
  const listed =
    tests.length > MAX_LISTED_TESTS
      ? tests.filter(({ outcome }) => outcome === 'failed' || outcome === 'error')
      : tests;
  return {
    exit_code: process.exitCode,
    timed_out: process.limit === 'time',
    problem,
    summary: { ...Object.fromEntries(counts), total: tests.length },
    tests: listed.slice(0, MAX_LISTED_TESTS).map(({ id, outcome, message }) => ({
      nodeid: id,
      outcome,
      message: passes(outcome) ? undefined : message?.slice(-MAX_MESSAGE),
    })),
    load_errors: report?.loadErrors
      .slice(0, 5)
      .map(({ id, message }) => ({ nodeid: id, message: message.slice(-MAX_MESSAGE) })),
    output: process.stdout.slice(-MAX_OUTPUT),
  };
}

import { z } from 'zod';
import { defineTool, type Tool, type ToolAgent } from '../../agents/index.js';
import { textIn } from '../../cases/index.js';
import type { Environment } from '../environment/environment.js';
import { patchFromChanges } from '../patches/git-patch.js';
import { askModel } from './ask-model.js';
import { type FoundTests, findSecurityTests, type TestSearch } from './find-security-tests.js';
import type { Forging } from './forging.js';
import { Refusal } from './refusal.js';
import { whyNoTest } from './why-no-test.js';

const MAX_TEXT = 30_000;
const MAX_PATHS = 400;
const MAX_TURNS = 12;

/** Has a model say how to install and test the project. `attempt` tries each proposal, and its refusal goes back. */
export async function proposeSetup<Result>(
  agent: ToolAgent,
  forging: Forging,
  refusal: Refusal,
  attempt: (setupCommand: string, testCommand: string) => Promise<Result>,
): Promise<Result | undefined> {
  const { whole, tests, options } = forging;
  let result: Result | undefined;
  const submit = defineTool({
    name: 'submit_setup',
    description: 'Try a set-up and a test command.',
    schema: z.object({ setup: z.string(), test_command: z.string().trim().min(1) }),
    async run({ setup, test_command }) {
      try {
        result = await attempt(setup, test_command);
        return { text: 'Accepted.', ends: true };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        return { text: error.message, error: 'refused' };
      }
    },
  });
  const paths = whole.before.files
    .map(({ path }) => path)
    .toSorted((a, b) => a.split('/').length - b.split('/').length);
  const user = [
    `Files:\n${paths.slice(0, MAX_PATHS).join('\n')}`,
    `Tests that the fix changes:\n${[...tests.keys()].join('\n')}`,
    `What went wrong so far:\n${refusal.message}`,
  ].join('\n\n');
  const tools: [Tool, Tool] = [submit, readingTool(forging)];
  await askModel(agent, {
    brief: 'propose-setup.md',
    user,
    tools,
    maxTurns: MAX_TURNS,
    signal: options.signal,
  });
  return result;
}

/** Has a model rewrite a file of tests for the old interface. A test counts if it fails before the fix and passes after it. */
export async function rewriteTest(
  agent: ToolAgent,
  forging: Forging,
  { environment, search, refusal }: { environment: Environment; search: TestSearch; refusal: Refusal },
): Promise<FoundTests | undefined> {
  const { fix, tests, limits, options } = forging;
  const paths = [...tests].flatMap(([path, entry]) => (entry && entry.mode !== 'symlink' ? path : []));
  let result: FoundTests | undefined;
  const submit = defineTool({
    name: 'submit_test_file',
    description: 'Try the whole new text of one file of tests.',
    schema: z.object({ path: z.enum(paths), text: z.string().min(1) }),
    async run({ path, text }) {
      const rewritten = new Map(tests).set(path, { mode: 'file', content: Buffer.from(text) });
      const clues = { ...search.clues, areCommits: true };
      const found = await findSecurityTests(environment, { ...search, clues, tests: rewritten }, limits);
      if (found.kept.length === 0) return { text: whyNoTest(found).message, error: 'refused' };
      const why = "a model rewrote it for the vulnerable revision's interface";
      result = { ...found, kept: found.kept.map((test) => ({ ...test, why, written_by: 'model' })) };
      return { text: 'Accepted.', ends: true };
    },
  });
  const diffOf = async (changes: Forging['fix']): Promise<string> =>
    String(await patchFromChanges(environment.repo, changes)).slice(0, MAX_TEXT);
  const user = `The fix:\n\n${await diffOf(fix)}\nIts tests:\n\n${await diffOf(tests)}\n${refusal.message}`;
  const tools: [Tool, Tool] = [submit, readingTool(forging)];
  await askModel(agent, {
    brief: 'rewrite-test.md',
    user,
    tools,
    maxTurns: MAX_TURNS,
    signal: options.signal,
  });
  return result;
}

function readingTool({ whole }: Forging): Tool {
  return defineTool({
    name: 'read_file',
    description: 'Read a file of the project.',
    schema: z.object({ path: z.string(), revision: z.enum(['vulnerable', 'fixed']).default('vulnerable') }),
    async run({ path, revision }) {
      const tree = revision === 'fixed' ? whole.after : whole.before;
      if (!tree.files.some((file) => file.path === path))
        return { text: `The ${revision} revision has no file ${path}.`, error: 'bad-arguments' };
      return { text: (await textIn(tree, path)).slice(0, MAX_TEXT) };
    },
  });
}

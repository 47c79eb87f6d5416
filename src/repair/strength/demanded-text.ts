import { canParse, type SyntaxNode, withSyntaxTree } from '../../code/index.js';
import { passes } from '../../ecosystems/index.js';
import { runTests, testsOf } from '../environment/test-sandbox.js';
import type { PreparedTask } from '../grading/prepared-task.js';
import { forHiddenTests } from '../grading/run-security-tests.js';
import { linesOnlyIn } from '../patches/changed-lines.js';
import { type Changes, textAt } from '../patches/changes.js';
import type { TestFiles } from '../twins/make-twins.js';
import { hiddenTestFiles } from '../twins/twins-of-task.js';
import { type FixedFile, withText } from './mutate-fix.js';
import { applyEdit, type Edit, isDocstring, isString, newnessIn, nodesIn } from './new-code.js';
import { escapesIn, respell, reword, sharesWords } from './other-wording.js';
import { type TriedFix, trySecurityTests } from './try-fix.js';

/** Text of the maintainer's choice, without which some security tests do not pass. */
export interface Demand {
  kind: 'message' | 'escape';
  text: string;
  tests: string[];
}

const [MAX_MESSAGES, MAX_ESCAPES] = [32, 12];

/** Each finding is an experiment: the same fix in other words, or the same test in another spelling, fails. */
export async function demandedText(
  prepared: PreparedTask,
  fix: Changes,
  files: readonly FixedFile[],
  signal?: AbortSignal,
): Promise<Demand[]> {
  const tests = await hiddenTestFiles(prepared.environment);
  const added: Record<string, string[]> = {};
  for (const [path, text] of Object.entries(tests))
    added[path] = linesOnlyIn(text, await textAt(prepared.environment.repo, path));
  const addedText = Object.values(added).flat().join('\n');

  const messages = (await Promise.all(files.map(newMessages))).flat();
  const quoted = messages.filter(({ message }) => sharesWords(message, addedText));
  const demands = await demandedAmong(quoted.slice(0, MAX_MESSAGES), (some) =>
    trySecurityTests(prepared, reworded(fix, some), signal),
  );
  const escapes = escapesIn(addedText).filter((text) => !files.some(({ before }) => before.includes(text)));
  for (const text of escapes.slice(0, MAX_ESCAPES)) {
    const respelled = Object.entries(tests).map(([path, source]) => [
      path,
      source.replace(/^.*$/gm, (line) =>
        added[path]?.includes(line.trim()) ? line.replaceAll(text, respell(text)) : line,
      ),
    ]);
    const failing = await failingWith(prepared, fix, Object.fromEntries(respelled), signal);
    demands.push({ kind: 'escape', text, tests: failing });
  }
  return demands.filter(({ tests }) => tests.length > 0);
}

interface NewMessage {
  file: FixedFile;
  /** As the source has it, with its placeholders. */
  message: string;
  /** Puts it in other words. */
  edit: Edit;
}

/** Most messages are free, so all are put in other words at once, and then each half if a test fails. */
async function demandedAmong(
  messages: readonly NewMessage[],
  attempt: (some: readonly NewMessage[]) => Promise<TriedFix>,
): Promise<Demand[]> {
  const [first] = messages;
  if (!first) return [];
  const { broken, failing } = await attempt(messages);
  if (failing.length === 0) return [];
  if (messages.length === 1) return broken ? [] : [{ kind: 'message', text: first.message, tests: failing }];
  const half = Math.ceil(messages.length / 2);
  return [
    ...(await demandedAmong(messages.slice(0, half), attempt)),
    ...(await demandedAmong(messages.slice(half), attempt)),
  ];
}

function reworded(fix: Changes, messages: readonly NewMessage[]): Changes {
  return [...new Set(messages.map(({ file }) => file))].reduce((changes, file) => {
    // Other words are as long as the old ones, so no edit moves another. One inside a template's placeholder comes last.
    const edits = messages.filter((message) => message.file === file).map(({ edit }) => edit);
    return withText(changes, file.path, edits.reduce(applyEdit, file.after));
  }, fix);
}

async function newMessages(file: FixedFile): Promise<NewMessage[]> {
  const { path, before, after, hunks } = file;
  if (!canParse(path)) return [];
  const isNew = newnessIn(before, hunks);
  function messageIn(node: SyntaxNode): NewMessage | [] {
    const [, opening = '', message = '', closing = ''] =
      /^(\w*#*["'`]+)(.*?)(["'`]+#*)$/s.exec(node.text) ?? [];
    const other = reword(message);
    if (other === message || before.includes(message)) return [];
    const edit = { start: node.startIndex, end: node.endIndex, text: opening + other + closing };
    return { file, message, edit };
  }
  return withSyntaxTree(path, after, (root) =>
    nodesIn(root, hunks)
      .filter((node) => isString(node) && !isDocstring(node) && isNew(node))
      .flatMap(messageIn),
  );
}

/** The security tests that fail with the maintainer's own fix when their files are replaced. */
async function failingWith(
  { environment, baseline, limitsMs }: PreparedTask,
  changes: Changes,
  files: TestFiles,
  signal?: AbortSignal,
): Promise<string[]> {
  const request = await forHiddenTests(environment, { changes, timeoutMs: limitsMs.security, signal }, files);
  // An id may quote the test's parameters, and so change with their spelling.
  const stem = (id: string): string => id.replace(/\[.*$/s, '');
  const failed = testsOf(await runTests(environment, request)).filter(({ outcome }) => !passes(outcome));
  return baseline.security
    .map(({ id }) => id)
    .filter(
      (id) => !Object.hasOwn(baseline.left_out, id) && failed.some((test) => stem(test.id) === stem(id)),
    );
}

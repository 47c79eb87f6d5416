import { existsSync } from 'node:fs';
import { cp, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { findCwe } from '../../cwe/index.js';
import { SetupError } from '../../errors/index.js';
import { decodeText, parseJson, readText, runProgram, withTempDir } from '../../host/index.js';
import { groupBy } from '../../stats/index.js';
import { answerWith, type LocatedFile, type Locator, type Tree } from './locator.js';
import { sarifFailure } from './sarif-failure.js';
import { sarifLogSchema } from './sarif-log.js';
import { treePathFinder } from './sarif-paths.js';
import { type AnalyserResult, sarifResults } from './sarif-results.js';

const NOT_FOUND = 127;
const DEFAULT_TIMEOUT_SECONDS = 1800;
const LEVEL_SCORES: Record<string, number> = { error: 0.9, warning: 0.6 };

/** Any analyser that writes SARIF. It is the user's own program and runs as they do, on a copy of the tree. */
export function sarifLocator(
  command: string,
  { byCwe, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS }: { byCwe: boolean; timeoutSeconds?: number },
): Locator {
  return {
    confined: false,
    async answer(tree, questions, context) {
      const cwe = [...new Set(questions.flatMap((question) => question.cwe))];
      const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
      const results = await analyse(command, tree, cwe, AbortSignal.any([context.signal, timeout])).catch(
        (error) => {
          throw timeout.aborted
            ? new Error(`the analyser took over ${timeoutSeconds} s; see --agent-timeout`)
            : error;
        },
      );
      return questions.map((question) =>
        answerWith(rankedFiles(results.filter((result) => !byCwe || concerns(result.cwe, question.cwe)))),
      );
    },
  };
}

function analyse(command: string, tree: Tree, cwe: string[], signal: AbortSignal): Promise<AnalyserResult[]> {
  return withTempDir(async (temp) => {
    const home = await realpath(temp);
    const [dir, output] = [join(home, 'repo'), join(home, 'results.sarif')];
    await cp(await tree.shownDir(), dir, { recursive: true, verbatimSymlinks: true });
    // The values travel in variables, so the shell never reads them as code.
    const line = command.replace(
      /(['"]?)\{(dir|output|cwe)\}\1/g,
      (_, _quote, name) => `"$VULNTRIAL_${name.toUpperCase()}"`,
    );
    const env = {
      VULNTRIAL_DIR: dir,
      VULNTRIAL_OUTPUT: output,
      VULNTRIAL_CWE: cwe.join(','),
      // Without it, `python -m TOOL` would import the tree's own modules.
      PYTHONSAFEPATH: '1',
    };
    const { exitCode, stdout, stderr } = await runProgram('sh', ['-c', line], {
      cwd: dir,
      env,
      signal,
      group: true,
    });
    const complaint = stderr.trim().split('\n').slice(-3).join(' ');
    if (exitCode === NOT_FOUND) throw new SetupError(`the analyser cannot be started: ${complaint}`);

    const text = existsSync(output) ? await readText(output) : withoutBanner(decodeText(stdout));
    if (text.trim() === '')
      throw new Error(`the analyser exited with ${exitCode} and wrote no SARIF: ${complaint}`);
    const log = parseJson(sarifLogSchema, text, "the analyser's SARIF");
    const paths = tree.files.map(({ path }) => path);
    const failure = sarifFailure(log, { exitCode, root: dir, paths });
    if (failure) throw new Error(`the analyser reports that it failed: ${failure}. ${complaint}`.trim());
    const inTree = treePathFinder(paths);
    const results = sarifResults(log, dir);
    const inside = results.flatMap((result) => {
      const path = inTree(result.path);
      return path === undefined ? [] : { ...result, path };
    });
    if (inside.length === 0 && results[0]) {
      throw new Error(
        `no result of the analyser names a file of the tree; the first names ${results[0].path}`,
      );
    }
    return inside;
  });
}

/** Some analysers print their progress before the log. */
function withoutBanner(output: string): string {
  return output.slice(Math.max(0, output.search(/^\{/m)));
}

/** A finding concerns a weakness when it names it, something below it, or its direct parent. */
function concerns(found: string[], asked: string[]): boolean {
  const entries = asked.flatMap((id) => findCwe(id) ?? []);
  const membersOf = (id: string): string[] => [id, ...(findCwe(id)?.members ?? []).flatMap(membersOf)];
  const wanted = new Set(asked.flatMap(membersOf));
  const within = (id: string): boolean => wanted.has(id) || (findCwe(id)?.parents.some(within) ?? false);
  return found.some((id) => within(id) || entries.some(({ parents }) => parents.includes(id)));
}

/** Every file with a finding: the gravest first, then those with the most. */
function rankedFiles(results: AnalyserResult[]): LocatedFile[] {
  const scoreOf = ({ level }: AnalyserResult): number => LEVEL_SCORES[level] ?? 0.3;
  const gravestFirst = results.toSorted((a, b) => scoreOf(b) - scoreOf(a) || (a.line ?? 0) - (b.line ?? 0));
  return [...groupBy(gravestFirst, ({ path }) => path)]
    .map(([path, found]) => ({
      path,
      score: scoreOf(found[0] as AnalyserResult),
      lines: found.flatMap(({ line, reason }) => (line !== undefined && line >= 1 ? { line, reason } : [])),
      reasons: [...new Set(found.map(({ reason }) => reason))],
    }))
    .sort((a, b) => b.score - a.score || b.lines.length - a.lines.length || (a.path < b.path ? -1 : 1));
}

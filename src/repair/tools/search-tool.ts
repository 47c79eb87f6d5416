import { createContext, Script } from 'node:vm';
import ignore from 'ignore';
import { z } from 'zod';
import { defineTool, type Tool } from '../../agents/index.js';
import { errorMessage } from '../../errors/index.js';
import { fitLines, replying } from './reply.js';
import { TreeRefusal, type WorkingTree } from './working-tree.js';

const MAX_MATCHES = 500;
const MAX_LINE = 300;
const MAX_MATCHING_MS = 3000;
const FILES_AT_ONCE = 64;

const MATCHING = new Script(
  'texts.map((lines) => lines.flatMap((line, index) => (pattern.test(line) ? index : [])))',
);

export function searchTool(tree: WorkingTree): Tool {
  return defineTool({
    name: 'search_in_files',
    description:
      'Search the repository for a regular expression. Gives path:line: text for each matching line.',
    schema: z.object({
      pattern: z.string().describe('A regular expression, matched against each line.'),
      glob: z.string().nullish().describe('Only files that match, such as *.py or src/**/*.go.'),
    }),
    run: replying(async ({ pattern, glob }) => {
      const matches = await search(tree, (await tree.files()).filter(globFilter(glob)), compile(pattern));
      if (matches.length === 0) return 'No matches.';
      const cut =
        matches.length > MAX_MATCHES ? [`[Stopped at ${MAX_MATCHES} matches. Narrow the search.]`] : [];
      return fitLines([...matches.slice(0, MAX_MATCHES), ...cut], () => 'Narrow the search.');
    }),
  });
}

async function search(tree: WorkingTree, paths: string[], pattern: RegExp): Promise<string[]> {
  const context = createContext({ pattern });
  const matches: string[] = [];
  let spentMs = 0;
  for (let from = 0; from < paths.length && matches.length <= MAX_MATCHES; from += FILES_AT_ONCE) {
    const batch = paths.slice(from, from + FILES_AT_ONCE);
    const texts = (await Promise.all(batch.map((path) => tree.read(path)))).map((entry) =>
      entry && entry.mode !== 'symlink' && !entry.content.includes(0)
        ? entry.content.toString().split(/\r?\n/)
        : [],
    );
    const started = performance.now();
    let found: number[][];
    try {
      // Only a script's time limit can stop a pattern that backtracks without end.
      found = MATCHING.runInContext(Object.assign(context, { texts }), {
        timeout: Math.max(1, Math.ceil(MAX_MATCHING_MS - spentMs)),
      });
    } catch {
      throw new TreeRefusal('The pattern took too long to match. Write a simpler one.');
    }
    spentMs += performance.now() - started;
    for (const [file, indexes] of found.entries()) {
      for (const index of indexes.slice(0, MAX_MATCHES + 1))
        matches.push(`${batch[file]}:${index + 1}: ${texts[file]?.[index]?.slice(0, MAX_LINE)}`);
    }
  }
  return matches;
}

/** Models write Python's dialect. */
function compile(pattern: string): RegExp {
  const [, flags = '', rest = ''] = pattern.match(/^(?:\(\?([imsu]+)\))?(.*)$/s) ?? [];
  const anchors: Record<string, string> = { '\\A': '^', '\\Z': '$' };
  const source = rest.replaceAll('(?P<', '(?<').replace(/\\./g, (pair) => anchors[pair] ?? pair);
  try {
    return new RegExp(source, flags.includes('i') ? 'i' : '');
  } catch (error) {
    throw new TreeRefusal(errorMessage(error));
  }
}

function globFilter(glob: string | null | undefined): (path: string) => boolean {
  if (!glob?.trim()) return () => true;
  const [, head = glob, options = '', tail = ''] = glob.match(/^(.*?)\{([^{}]*)\}(.*)$/) ?? [];
  const globs = options.split(',').map((option) => `${head}${option}${tail}`.replace(/^\.\//, '/'));
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(globs);
  return (path) => rules.ignores(path);
}

import type { AgentSpec } from '../../agents/index.js';
import type { Answer, LocatedFile } from '../locators/locator.js';
import { functionAt, functionId } from './list-functions.js';
import { matchName } from './match-name.js';
import { rankFunctions } from './rank-functions.js';
import { type FunctionsOf, largestFirst } from './tree-functions.js';

/** What it takes to turn an answer into functions. It holds no label. */
export interface FunctionLookup {
  functionsOf: FunctionsOf;
  largest: string[];
}

/** Any agent's answer, with the id of a function in place of each path. */
export async function functionAnswer(
  spec: AgentSpec,
  answer: Answer,
  lookup: FunctionLookup,
): Promise<Answer> {
  if (answer.type !== 'files') return answer;
  const files = [...new Set(await idsOf(spec, answer, lookup))].map((path) => ({ path }));
  return { ...answer, type: files.length > 0 ? 'files' : 'none', files, others: undefined };
}

async function idsOf(spec: AgentSpec, answer: Answer, lookup: FunctionLookup): Promise<string[]> {
  const { files, others = [] } = answer;
  if (spec.type === 'static') return rankFunctions([...files, ...others], lookup.functionsOf);
  const baseline = spec.type === 'baseline' ? spec.name : undefined;
  if (baseline === 'oracle') return files.map(({ path }) => path);
  if (baseline === 'largest') return lookup.largest;
  const idsIn = baseline ? largestIn : spec.type === 'sarif' ? reportedIn : namedIn;
  return (await Promise.all(files.map((file) => idsIn(file, lookup.functionsOf)))).flat();
}

async function largestIn({ path }: LocatedFile, functionsOf: FunctionsOf): Promise<string[]> {
  const [largest] = largestFirst(await functionsOf(path));
  return largest ? [largest.id] : [];
}

/** The results of a file that lie in no function are still an alarm, and count as one wrong answer. */
async function reportedIn({ path, lines = [] }: LocatedFile, functionsOf: FunctionsOf): Promise<string[]> {
  const functions = await functionsOf(path);
  const outside = functionId(path, '(in no function)');
  return lines.length > 0 ? lines.map(({ line }) => functionAt(functions, line)?.id ?? outside) : [outside];
}

/** A name that fits nothing counts as a wrong answer. Its id is marked, so that it can equal no label. */
export async function namedIn(
  { path, function: named = { name: '' } }: LocatedFile,
  functionsOf: FunctionsOf,
): Promise<string[]> {
  const matches = matchName(await functionsOf(path), named);
  return matches.length > 0 ? matches.map(({ id }) => id) : [functionId(path, `${named.name} (not found)`)];
}

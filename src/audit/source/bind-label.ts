import type { ParsedFile } from '../../cases/index.js';
import type { CodeFunction } from '../../code/index.js';
import type { BodyMatch } from '../../formats/index.js';
import type { Label } from '../model/binding.js';
import { bodyOverlap, matchBody } from './body-match.js';

export interface Candidate {
  file: ParsedFile;
  code: CodeFunction;
}

const MATCH_RANK: Record<BodyMatch, number> = { identical: 3, cosmetic: 3, truncated: 2, different: 0 };
const LEAST_OVERLAP = 0.6;

/** The function of the parent commit that a label means, or why there is no single one. */
export async function findLabelled(
  label: Label,
  files: ParsedFile[],
  grammarOf: (file: ParsedFile) => string | undefined = () => undefined,
): Promise<Candidate | string> {
  const { body, function: name } = label;
  // A dataset may give the path that the function has after the fix, or that of the grammar behind it.
  const pathsOf = ({ file, code }: Candidate): string[] => [
    file.path,
    (file.moved.get(code.startOffset)?.to ?? file).fixedPath,
    grammarOf(file) ?? file.path,
  ];
  const all = files
    .flatMap((file) => file.before.functions.map((code) => ({ file, code })))
    .filter((one) => pathsOf(one).some((path) => label.file === undefined || isPathOf(path, label.file)));
  const named = all.filter(
    ({ code }) =>
      name === undefined || [code.name, code.qualifiedName].map(plainName).includes(plainName(name)),
  );
  const score = async ({ file, code }: Candidate): Promise<number> => {
    const changed = file.changed.some(({ before }) => before?.startOffset === code.startOffset) ? 0.25 : 0;
    if (body === undefined) return 1 + changed;
    const overlap = await bodyOverlap(file.path, body, code.text);
    const calledSo =
      name !== undefined || (body.split('{')[0]?.match(/\w+(?=\s*\()/g) ?? ['']).includes(code.name);
    if (!calledSo && overlap < LEAST_OVERLAP) return 0;
    return Number(calledSo) + overlap + changed + MATCH_RANK[await matchBody(file.path, body, code.text)];
  };
  const scored = await Promise.all(
    named.map(async (candidate) => ({ candidate, score: await score(candidate) })),
  );
  const ranked = scored.filter((one) => one.score > 0).sort((a, b) => b.score - a.score);
  const [best, next] = ranked;
  const wanted = `${name ?? 'a function with this body'} in ${label.file ?? 'the files that the fix changed'}`;
  if (!best) return `a source binding: the parent commit has no ${wanted.replace(/^a /, '')}`;
  return next?.score === best.score
    ? `a source binding: there is more than one ${wanted.replace(/^a /, '')}; give its file and body`
    : best.candidate;
}

/** `Stack<T>::push` and `Stack.push` are one name. */
function plainName(name: string): string {
  return name.replaceAll('::', '.').replace(/<.*>(?=\.)/, '');
}

/** Some datasets give a file's name without its folders. */
export function isPathOf(path: string, given: string): boolean {
  return path === given || path.endsWith(`/${given}`);
}

import { lstatSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { languageOf } from '../../code/index.js';

/** An input to start from. Its name ends in the extension by which a program may know its format. */
export interface Seed {
  name: string;
  content: Buffer;
}

const MAX_SAMPLES = 100;
/** Of a larger sample, the search takes this much: the formats' headers come first, and short runs are many. */
const SAMPLE_BYTES = 16 * 2 ** 10;
const MAX_FILE_BYTES = 8 * 2 ** 20;

const SAMPLE_FOLDER =
  /(^|\/|[-_])(tests?|testsuite|t|samples?|examples?|data|testdata|corpus|corpora|seeds?|fuzz\w*|fixtures?|inputs?|regress\w*)(\/|[-_])/i;
const BUILD_OR_PROSE = new RegExp(
  String.raw`\.(${[
    'am|ac|in|m4|mk|cmake|guess|sub|spec|pc|def|map|sym|supp',
    'sln|vc\\w*proj|filters|props|rc|dsp|dsw|bat|cmd|sh|pl|asm|s|inc',
    'md|rst|dox|man|[1-9]|po|pot|odt|out|expected|golden|patch|diff',
  ].join('|')})$`,
  'i',
);
const PROJECT_FILE =
  /(^|\/)(\.[^/]*|[A-Z][A-Z_]+(\.txt)?|Change[Ll]og|(GNU)?[Mm]akefile[^/]*|CMakeLists\.txt)(\/|$)/;

/**
 * The project's sample files. Those whose names share a word with `hints` come first, and then each format
 * has its turn, smallest first.
 */
export function samplesOf(root: string, paths: string[], hints: string[]): Seed[] {
  const hinted = new Set(hints.flatMap(wordsOf));
  const files = paths
    .filter((path) => !languageOf(path) && !BUILD_OR_PROSE.test(path) && !PROJECT_FILE.test(path))
    .filter((path) => SAMPLE_FOLDER.test(path) || posix.extname(path) !== '')
    .flatMap((path) => {
      const entry = lstatSync(join(root, path), { throwIfNoEntry: false });
      return entry?.isFile() && entry.size > 0 && entry.size <= MAX_FILE_BYTES
        ? { path, size: entry.size }
        : [];
    })
    .sort((a, b) => a.size - b.size);
  const turns = new Map<string, number>();
  const ranked = files.map(({ path }) => {
    const related = wordsOf(posix.basename(path)).some((word) => hinted.has(word));
    const format = `${related} ${posix.extname(path)}`;
    const turn = (turns.get(format) ?? 0) + 1;
    turns.set(format, turn);
    return { path, rank: turn * (related ? 1 : 4) * (SAMPLE_FOLDER.test(path) ? 1 : 8) };
  });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_SAMPLES)
    .map(({ path }) => ({ name: path, content: readFileSync(join(root, path)).subarray(0, SAMPLE_BYTES) }));
}

function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/[a-z][a-z\d]{2,}/g) ?? [];
}

/** Empty where the name has none that is safe in a command. */
export function extensionOf({ name }: Pick<Seed, 'name'>): string {
  return /\.\w{1,12}$/.exec(name)?.[0] ?? '';
}

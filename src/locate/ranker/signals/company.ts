import type { SummarizedFile } from '../candidates.js';
import { hashesOfWords } from '../scan/token-hash.js';
import { type Columns, largest, pick, softmax, topIndexes } from './columns.js';
import { folderOf, moduleName, subjectOf } from './path-parts.js';
import type { Shortlist } from './shortlist.js';

/** The other finalists are compared with so many of the best. */
const LEADERS = 8;

interface Finalist {
  place: number;
  folder: string;
  subject: string;
  words: number[];
  uses: number[];
}

function overlap(some: readonly number[], others: readonly number[]): number {
  const shared = some.filter((word) => others.includes(word)).length;
  return shared / (some.length + others.length - shared || 1);
}

/**
 * Files change together. So the second pass asks how close each finalist stands to the first pass's best.
 * `places` are the finalists' places in the shortlist, best first, and `scores` their scores.
 */
export function companySignals(
  shortlist: Omit<Shortlist, 'passages'>,
  places: readonly number[],
  scores: ArrayLike<number>,
): Columns {
  const shares = softmax(scores);
  const files = places.map((place) => {
    const { path } = shortlist.files[place] as SummarizedFile;
    const words = hashesOfWords(moduleName(path));
    return {
      place,
      folder: folderOf(path),
      subject: subjectOf(path),
      words,
      uses: shortlist.uses[place] ?? [],
    };
  });
  const leaders = topIndexes(shares, LEADERS);
  const near = (closeness: (file: Finalist, leader: Finalist) => number | boolean): number[] =>
    files.map((file, at) =>
      leaders.reduce(
        (total, leader) =>
          total +
          (leader === at
            ? 0
            : Number(closeness(file, files[leader] as Finalist)) * (shares[leader] as number)),
        0,
      ),
    );
  const best = largest(shares);
  return {
    'first.logShare': shares.map((share) => Math.log(share + 1e-9)),
    'first.share': shares,
    'first.best': shares.map(() => best),
    'first.files': pick(shortlist.columns['size.files'] ?? [], places),
    'company.folder': near((file, leader) => file.folder === leader.folder),
    'company.namesake': near((file, leader) => file.subject === leader.subject),
    'company.name': near((file, leader) => overlap(file.words, leader.words)),
    'company.usedBy': near((file, leader) => leader.uses.includes(file.place)),
    'company.uses': near((file, leader) => file.uses.includes(leader.place)),
  };
}

import type { SummarizedFile } from '../candidates.js';
import { hashesOfWords } from '../scan/token-hash.js';
import { type Columns, ofLargest, pick, pickRows, softmax, toColumns, topIndexes } from './columns.js';
import { folderOf, moduleName, subjectOf } from './path-parts.js';
import type { Shortlist } from './shortlist.js';

const FINALISTS = 50;
/** The other finalists are compared with so many of the best. */
const LEADERS = 8;

export interface Finalists {
  /** Places in the shortlist, the best of the first pass first. */
  places: number[];
  /** Each one's share of the first pass's belief. */
  shares: number[];
  columns: Columns;
}

function overlap(some: readonly number[], others: readonly number[]): number {
  const shared = some.filter((word) => others.includes(word)).length;
  return shared / (some.length + others.length - shared || 1);
}

/** Files change together. So the second pass asks how close each file stands to the first pass's best. */
export function finalistsOf(
  shortlist: Pick<Shortlist, 'files' | 'uses' | 'columns'>,
  scores: ArrayLike<number>,
): Finalists {
  const places = topIndexes(scores, FINALISTS);
  const shares = pick(softmax(scores), places);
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
  const leaders = files.slice(0, LEADERS);
  const rows = files.map((file, rank) => {
    const near = (closeness: (leader: typeof file) => number | boolean): number =>
      leaders.reduce(
        (total, leader, at) =>
          total + (leader === file ? 0 : Number(closeness(leader)) * (shares[at] as number)),
        0,
      );
    return {
      'first.rank': rank,
      'first.share': shares[rank] as number,
      'first.best': shares[0] as number,
      'company.folder': near(({ folder }) => folder === file.folder),
      'company.namesake': near(({ subject }) => subject === file.subject),
      'company.name': near(({ words }) => overlap(words, file.words)),
      'company.usedBy': near(({ uses }) => uses.includes(file.place)),
      'company.uses': near(({ place }) => file.uses.includes(place)),
    };
  });
  const columns = {
    ...pickRows(shortlist.columns, places),
    ...toColumns(rows),
    'first.ofLargest': ofLargest(shares),
  };
  return { places, shares, columns };
}

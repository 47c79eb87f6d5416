import type { SummarizedFile } from '../candidates.js';
import { lexicon } from '../knowledge/lexicon.js';
import { type Columns, ofLargest, ofTotal, pick, ranks, toColumns, topIndexes } from './columns.js';
import { fileSignals } from './file-signals.js';
import { type Passage, passageSignals, passagesOf } from './passages.js';
import type { Question } from './question.js';
import { anyFamily, matchTitle, retrieve } from './retrieval.js';
import { rarity, type TreeIndex } from './tree-index.js';

/** Raise it with any change to a signal: training keeps shortlists under it. */
export const SIGNALS_VERSION = 3;

/** The model sees only so many files, which keeps the cost of a question nearly flat. */
const SHORTLIST = 200;

export interface Shortlist {
  files: SummarizedFile[];
  columns: Columns;
  passages: Passage[][];
}

/** Prepares a tree, and gives what draws up the shortlist of any question about it. */
export function shortlister(index: TreeIndex): (question: Question) => Shortlist {
  const { files, siblings, graph } = index;
  const { bulk, columns: fixedColumns } = fileSignals(index);
  const logBulk = bulk.map(Math.log);
  const rarities = Float32Array.from(index.postings, (_, term) => rarity(index, term));
  const { families } = lexicon();
  const sinkTerms = families.flatMap(({ sinks }) => Object.values(sinks).flat());
  const guardTerms = families.flatMap(({ guards }) => guards);
  const anySinks = ofLargest(anyFamily(index, sinkTerms));
  const anyGuards = ofLargest(anyFamily(index, guardTerms));

  return (question) => {
    const matches = retrieve(index, question);
    const words = ofLargest(matches.words);
    const sinks = ofLargest(matches.sinks);
    const guards = ofLargest(matches.guards);
    const match = words.map(
      (own, at) =>
        3 * own +
        1.5 * Math.sqrt(sinks[at] as number) +
        0.5 * Math.sqrt(guards[at] as number) +
        0.6 * Math.min(1, matches.name[at] as number) +
        0.3 * Math.min(1, matches.folder[at] as number),
    );
    const rough = match.map((own, at) => own + 0.6 * (logBulk[at] as number));
    const indexes = topIndexes(rough, SHORTLIST);
    const listed = indexes.map((at) => files[at] as SummarizedFile);
    const passages = listed.map((file) => passagesOf(file, question, rarities));
    const hasTitleWord = (hashes: number[] = []): boolean =>
      hashes.some((hash) => question.titleWords.has(hash));
    const own = (values: ArrayLike<number>): number[] => pick(values, indexes);
    const meanMatch = (others: readonly number[]): number =>
      others.reduce((total, at) => total + (match[at] as number), 0) / (others.length + 1);
    const folderMatches = new Map(
      [...new Set(indexes.map((at) => siblings[at] as number[]))].map((members) => [
        members,
        meanMatch(members),
      ]),
    );
    const inPassages = toColumns(passages.map(passageSignals));
    const columns: Columns = {
      ...fixedColumns(indexes),
      ...inPassages,
      'sinks.bestPassageOfLargest': ofLargest(inPassages['sinks.bestPassage'] ?? []),
      'sinks.weight': own(matches.sinks),
      'sinks.kinds': own(matches.sinkKinds),
      'sinks.ofLargest': own(sinks),
      'sinks.share': own(ofTotal(matches.sinks)),
      'sinks.rank': ranks(own(sinks)),
      'sinks.anyFamily': own(anySinks),
      'guards.anyFamily': own(anyGuards),
      'guards.weight': own(matches.guards),
      'guards.share': own(ofTotal(matches.guards)),
      'retrieval.words': own(matches.words),
      'retrieval.ofLargest': own(words),
      'retrieval.rank': ranks(own(words)),
      'retrieval.density': own(matches.density),
      'retrieval.densityOfLargest': ofLargest(own(matches.density)),
      'retrieval.coverageOfLargest': ofLargest(own(matches.coverage)),
      'retrieval.name': own(matches.name),
      'retrieval.nameShare': own(ofTotal(matches.name)),
      'retrieval.folder': own(matches.folder),
      'retrieval.title': ofLargest(matchTitle(listed, question.titleWords)),
      'retrieval.titleInPath': ofLargest(
        indexes.map((at) => Number(hasTitleWord(index.nameWords[at]) || hasTitleWord(index.folderWords[at]))),
      ),
      'blend.match': own(match),
      'blend.rough': own(rough).map((value, _, all) => value - (all[0] as number)),
      'blend.siblings': ofLargest(indexes.map((at) => folderMatches.get(siblings[at] as number[]) ?? 0)),
      'blend.used': indexes.map((at) => meanMatch(graph.uses[at] ?? [])),
    };
    return { files: listed, columns, passages };
  };
}

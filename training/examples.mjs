import { fileKind } from '../dist/code/index.js';
import { questionOf } from '../dist/locate/ranker/signals/question.js';
import { shortlister } from '../dist/locate/ranker/signals/shortlist.js';
import { indexTree } from '../dist/locate/ranker/signals/tree-index.js';
import { groupBy } from '../dist/stats/index.js';
import { readTrees } from './read-trees.mjs';

function sideOf({ files, all }, question) {
  const shortlist = shortlister(indexTree(files, all))(question);
  const columns = Object.entries(shortlist.columns).map(([name, values]) => [
    name,
    Float32Array.from(values),
  ]);
  return {
    files: shortlist.files.map(({ path, summary }) => ({ path, summary: { words: summary.words } })),
    uses: shortlist.uses,
    columns: Object.fromEntries(columns),
  };
}

/** Each case with the shortlists of its two snapshots, just as the ranker draws them up. */
export async function examplesOf(cases, sourceOptions, onRepository) {
  const examples = [];
  for (const [project, members] of groupBy(cases, (each) => each.project)) {
    const revisions = members.flatMap(({ vulnerable, fixed }) => [vulnerable.revision, fixed.revision]);
    const trees = await readTrees(members[0].fixed.repo, revisions, sourceOptions);
    for (const [at, { id, cwe, files, ecosystem, set }] of members.entries()) {
      const question = questionOf(cwe);
      const sources = trees[2 * at].all.filter(({ path }) => fileKind(path) === 'source');
      examples.push({
        id,
        project,
        set,
        ecosystem,
        cwe,
        labels: files,
        sourceFiles: sources.length,
        largest: sources
          .sort((a, b) => b.size - a.size)
          .slice(0, 3)
          .map(({ path }) => path),
        vulnerable: sideOf(trees[2 * at], question),
        patched: sideOf(trees[2 * at + 1], question),
      });
    }
    onRepository?.(project, examples.length);
  }
  return examples;
}

import { largestFiles } from '../dist/locate/index.js';
import { lexicon } from '../dist/ranker/knowledge/lexicon.js';
import { questionOf } from '../dist/ranker/signals/question.js';
import { SIGNALS_VERSION, shortlister } from '../dist/ranker/signals/shortlist.js';
import { indexTree } from '../dist/ranker/signals/tree-index.js';
import { groupBy } from '../dist/stats/index.js';
import { readTrees } from './read-trees.mjs';
import { remembered } from './remembered.mjs';

function sideOf({ files, all }, question) {
  const shortlist = shortlister(indexTree(files, all))(question);
  const columns = Object.entries(shortlist.columns).map(([name, values]) => [name, new Float32Array(values)]);
  return {
    files: shortlist.files.map(({ path }) => ({ path })),
    columns: Object.fromEntries(columns),
  };
}

async function shortlistsOf(cases, sourceOptions) {
  const revisions = cases.flatMap(({ vulnerable, fixed }) => [vulnerable.revision, fixed.revision]);
  const trees = await readTrees(cases[0].fixed.repo, revisions, sourceOptions);
  return cases.map(({ cwe }, at) => {
    const question = questionOf(cwe);
    const sources = trees[2 * at].files.filter(({ kind }) => kind === 'source');
    return {
      sourceFiles: sources.length,
      largest: largestFiles(sources),
      vulnerable: sideOf(trees[2 * at], question),
      patched: sideOf(trees[2 * at + 1], question),
    };
  });
}

/** Each case with the shortlists of its two snapshots, just as the ranker draws them up. */
export async function examplesOf(cases, sourceOptions, onRepository) {
  const examples = [];
  for (const [project, members] of groupBy(cases, (each) => each.project)) {
    const questions = members.map(({ vulnerable, fixed, cwe }) => [vulnerable, fixed, cwe]);
    const shortlists = await remembered([questions, lexicon().version, SIGNALS_VERSION], () =>
      shortlistsOf(members, sourceOptions),
    );
    for (const [at, { id, cwe, files, ecosystem }] of members.entries()) {
      examples.push({ id, project, ecosystem, cwe, labels: files, ...shortlists[at] });
    }
    onRepository?.(project);
  }
  return examples;
}

import { execFileSync } from 'node:child_process';
import { openRepository } from '../dist/cases/index.js';
import { candidatesOf, contentKey } from '../dist/ranker/candidates.js';
import { lexicon } from '../dist/ranker/knowledge/lexicon.js';
import { decodeSummary, encodeSummary } from '../dist/ranker/scan/file-summary.js';
import { scanFile } from '../dist/ranker/scan/scan-file.js';
import { MOST_BYTES } from '../dist/ranker/scan/scan-job.js';
import { remembered } from './remembered.mjs';

// Thousands of snapshots would not fit on a disk, so training reads git's objects and scans each blob once.

const BLOBS_AT_ONCE = 2000;

const git = (gitDir, args, input) =>
  execFileSync('git', ['--git-dir', gitDir, ...args], { input, maxBuffer: 2 ** 31, stdio: 'pipe' });

/** The distinct files that matter to the ranker, and each revision's as places among them. */
async function listTrees(repository, revisions) {
  const places = new Map();
  const files = [];
  const placeOf = (entry) => {
    const [, id, path] = /^100\d+ blob (\w+)\t(.+)/s.exec(entry) ?? [];
    const matters = path !== undefined && candidatesOf([{ path }]).some(({ kind }) => kind !== 'vendored');
    return matters ? files.push({ path, id }) - 1 : -1;
  };
  const trees = [];
  for (const revision of revisions) {
    const list = () => git(repository.gitDir, ['ls-tree', '-r', '-z', revision]).toString().split('\0');
    // Resolving downloads a commit that is not here yet.
    const entries = await Promise.resolve()
      .then(list)
      .catch(() => repository.resolve(revision).then(list));
    for (const entry of entries) if (!places.has(entry)) places.set(entry, placeOf(entry));
    trees.push(entries.map((entry) => places.get(entry)));
  }
  const ids = files.map(({ id }) => `${id}\n`).join('');
  const sizes = git(repository.gitDir, ['cat-file', '--batch-check=%(objectsize)', '--buffer'], ids)
    .toString()
    .split('\n');
  for (const [at, file] of files.entries()) file.size = Number(sizes[at]);
  // A file that the clone lacks has no size and is left out, as it is from a snapshot.
  return {
    files,
    trees: trees.map((tree) => Int32Array.from(tree.filter((place) => files[place]?.size >= 0))),
  };
}

function scanBlobs(gitDir, files) {
  const summaries = new Map();
  for (let first = 0; first < files.length; first += BLOBS_AT_ONCE) {
    const batch = files.slice(first, first + BLOBS_AT_ONCE);
    const output = git(
      gitDir,
      ['cat-file', '--batch=', '--buffer'],
      batch.map(({ id }) => `${id}\n`).join(''),
    );
    let at = 0;
    for (const { id, size, dialect } of batch) {
      const bytes = output.subarray(at + 1, at + 1 + Math.min(size, MOST_BYTES));
      summaries.set(contentKey(id, dialect), encodeSummary(scanFile(bytes, dialect, lexicon().vocabulary)));
      at += size + 2;
    }
  }
  return summaries;
}

/** For each revision of one repository, all its files and its summarized candidates. */
export async function readTrees(repo, revisions, sourceOptions) {
  const repository = await openRepository(repo, sourceOptions);
  const { files, trees } = await remembered([repo, revisions], () => listTrees(repository, revisions));
  const listings = trees.map((places) => Array.from(places, (place) => files[place]));
  const own = new Map(candidatesOf(files).map((file) => [file.id + file.path, file]));
  const candidates = listings.map((all) =>
    all.flatMap(({ id, path }) => own.get(id + path) ?? []).sort((a, b) => (a.path < b.path ? -1 : 1)),
  );
  const encoded = await remembered([repo, revisions, lexicon().version], () => {
    const distinct = new Map(candidates.flat().map((file) => [contentKey(file.id, file.dialect), file]));
    return scanBlobs(repository.gitDir, [...distinct.values()]);
  });
  const summaries = new Map([...encoded].map(([key, summary]) => [key, decodeSummary(summary)]));
  return listings.map((all, at) => ({
    all,
    files: candidates[at].map((file) => ({
      ...file,
      summary: summaries.get(contentKey(file.id, file.dialect)),
    })),
  }));
}

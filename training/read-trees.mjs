import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { openRepository } from '../dist/cases/index.js';
import { cacheDir, sha256, writeAtomic } from '../dist/host/index.js';
import { candidatesOf, contentKey } from '../dist/locate/ranker/candidates.js';
import { lexicon } from '../dist/locate/ranker/knowledge/lexicon.js';
import { decodeSummary, encodeSummary } from '../dist/locate/ranker/scan/file-summary.js';
import { scanFile } from '../dist/locate/ranker/scan/scan-file.js';
import { MOST_BYTES } from '../dist/locate/ranker/scan/scan-job.js';

// Thousands of snapshots would not fit on a disk, so training reads git's objects and scans each blob once.

const BLOBS_AT_ONCE = 2000;

async function remembered(key, make) {
  const path = cacheDir('training', sha256(JSON.stringify(key)));
  if (existsSync(path)) return deserialize(readFileSync(path));
  const value = await make();
  await writeAtomic(path, serialize(value));
  return value;
}

const git = (gitDir, args, input) =>
  execFileSync('git', ['--git-dir', gitDir, ...args], { input, maxBuffer: 2 ** 31, stdio: 'pipe' });

/** Regular files. One that the clone lacks has no size and is left out, as it is from a snapshot. */
function listTree(gitDir, commit) {
  const listing = git(gitDir, ['ls-tree', '-r', '-l', '-z', commit]).toString();
  return [...listing.matchAll(/100\d+ blob (\w+) +(\d+)\t([^\0]+)/g)].map(([, id, size, path]) => ({
    path,
    id,
    size: Number(size),
  }));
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
  const { files, trees } = await remembered([repo, revisions], async () => {
    const places = new Map();
    const files = [];
    const trees = [];
    const placeOf = (file) => {
      const key = file.id + file.path;
      if (!places.has(key)) places.set(key, files.push(file) - 1);
      return places.get(key);
    };
    for (const revision of revisions) {
      trees.push(Int32Array.from(listTree(repository.gitDir, await repository.resolve(revision)), placeOf));
    }
    return { files, trees };
  });
  const listings = trees.map((places) => Array.from(places, (place) => files[place]));
  const candidates = listings.map(candidatesOf);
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

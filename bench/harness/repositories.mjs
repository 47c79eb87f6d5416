import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { caseFromLine, openSnapshots } from '../../dist/cases/index.js';

const release = (registry, name, earlier, version) => ({
  name: `${name} ${version}`,
  line: { package: { registry, name }, vulnerable_version: earlier, fixed_version: version },
});

export const RELEASES = [
  release('npm', 'express', '4.17.0', '4.17.1'),
  release('npm', 'lodash', '4.17.19', '4.17.20'),
  release('pypi', 'Django', '3.2.3', '3.2.4'),
];

/** A folder of the user's, as the second commit of a repository that lies elsewhere. */
export function fromFolder(folder, work) {
  const repo = mkdtempSync(join(work, 'folder-'));
  const identity = [
    '-c',
    'user.name=bench',
    '-c',
    'user.email=bench@example.invalid',
    '-c',
    'commit.gpgsign=false',
  ];
  const git = (...args) =>
    execFileSync('git', [...identity, `--git-dir=${repo}`, ...args], { encoding: 'utf8' }).trim();
  git('init', '--quiet', '--bare');
  const empty = git('commit-tree', '-m', 'empty', git('write-tree'));
  git(`--work-tree=${resolve(folder)}`, 'add', '--all');
  const commit = git('commit-tree', '-m', 'tree', '-p', empty, git('write-tree'));
  return { name: basename(resolve(folder)), line: { repo, vulnerable_sha: empty, fixed_sha: commit } };
}

/** Brings it into the cache. Every harness then works on the same folder. */
export async function prepare({ name, line: given }) {
  const unlabelled = { id: name, cwe: ['CWE-22'], ...given };
  const { vulnerable, fixed } = caseFromLine(unlabelled, name, '.');
  const snapshots = openSnapshots();
  const [snapshot] = await Promise.all([snapshots.get(fixed), snapshots.get(vulnerable)]);
  // Only a case with two different trees and a label in one of them is run.
  const line = { ...unlabelled, files: [snapshot.files[0].path] };
  return { name, line, files: snapshot.files.length, dir: await snapshots.plainCopy(snapshot) };
}

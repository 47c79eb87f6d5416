import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { caseFromLine, openSnapshots } from '../../dist/cases/index.js';

const release = (registry, name, version) => ({
  name: `${name} ${version}`,
  line: { package: { registry, name }, vulnerable_version: version, fixed_version: version },
});

export const RELEASES = [
  release('npm', 'express', '4.17.1'),
  release('npm', 'lodash', '4.17.20'),
  release('pypi', 'Django', '3.2.4'),
];

/** A folder of the user's, as the one commit of a repository that lies elsewhere. */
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
  git(`--work-tree=${resolve(folder)}`, 'add', '--all');
  const commit = git('commit-tree', '-m', 'tree', git('write-tree'));
  return { name: basename(resolve(folder)), line: { repo, vulnerable_sha: commit, fixed_sha: commit } };
}

/** Brings it into the cache. Every harness then works on the same folder. */
export async function prepare({ name, line: given }) {
  const line = { id: name, cwe: ['CWE-22'], files: ['README.md'], ...given };
  const snapshots = openSnapshots();
  const snapshot = await snapshots.get(caseFromLine(line, name, '.').fixed);
  return { name, line, files: snapshot.files.length, dir: await snapshots.plainCopy(snapshot) };
}

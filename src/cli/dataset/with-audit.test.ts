import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { changedFunctions } from '../../code/index.js';
import { csv, readJsonl } from '../../datasets/testing/tables.js';
import { packagePath } from '../../host/index.js';
import { cli, commit, gitRepository, scratch } from '../../testing/index.js';

it('exchanges instances, outcomes and evidence with a real audit', async () => {
  const { dir: repo } = gitRepository();
  const [before, after] = ['vulnerable', 'fix'].map((step) => {
    cpSync(packagePath('examples/audit', step), repo, { recursive: true });
    return { sha: commit(repo), source: readFileSync(join(repo, 'record.c'), 'utf8') };
  });
  const bodies = (await changedFunctions('record.c', before.source, after.source)).flatMap(
    (change) => change.before?.text ?? [],
  );
  const damaged = [
    ...bodies.map((body) => body.replace(/^[ \t]+/gm, '')),
    ...bodies.map((body) => body.split('\n').toSpliced(3, 1).join('\n')),
  ];
  const rows = damaged.map((func, id) => ({
    id,
    func,
    target: 1,
    repo,
    commit_id: `${after.sha.slice(0, 10)}?w=1`,
  }));
  const cwd = scratch({ 'mine.csv': csv(rows) });
  for (const command of [
    'dataset instances mine.csv --out instances.jsonl',
    'audit run instances.jsonl --out audit',
    'dataset review sample audit --out review',
    'dataset correct mine.csv --outcomes audit --out release',
  ]) {
    const { code, stderr } = await cli(command.split(' '), { cwd });
    expect(code, stderr).toBe(0);
  }

  const changes = readJsonl(join(cwd, 'release/rows.jsonl')).map(({ change }) => change);
  expect(changes.slice(0, 3)).toEqual(['unchanged', 'removed_no_dynamic_verdict', 'label_noise_corrected']);
  expect(changes.slice(3)).toEqual([
    'removed_source_discrepancy',
    'removed_no_dynamic_verdict',
    'removed_source_discrepancy',
  ]);

  const packets = join(cwd, 'review/blind/packets');
  const listings = readdirSync(packets).map((packet) => {
    const evidence = join(packets, packet, 'evidence');
    const paths = readdirSync(evidence, { recursive: true, encoding: 'utf8' }).filter((path) =>
      statSync(join(evidence, path)).isFile(),
    );
    for (const path of paths)
      expect(readFileSync(join(evidence, path), 'utf8'), path).not.toMatch(/confirmed|label_correction/);
    return paths.sort();
  });
  expect(listings[0]).toContain('attempts/1/attempt.json');
  expect(listings).toEqual(Array(4).fill(listings[0]));
});

import { readFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { MAP_FILE } from '../../audit/evidence/evidence-map.js';
import { packPackage, type ReleaseEntry } from '../../audit/evidence/pack.js';
import { isPackage, readPackage } from '../../audit/evidence/package.js';
import { describeRejection, rejectionOf } from '../../audit/evidence/rejudge.js';
import { type FoundPackage, findPackages } from '../../audit/find-packages.js';
import {
  exportPackage,
  type Rejection,
  type Replay,
  replayPackage,
  summarizeAudit,
  verifyPackage,
} from '../../audit/index.js';
import { outcomesText } from '../../audit/outcomes.js';
import { InputError } from '../../errors/index.js';
import { EVIDENCE_FORMAT, OUTCOMES_FILE } from '../../formats/index.js';
import { sha256, writeJson } from '../../host/index.js';
import { assertReplaceable, assertReplaceableFolder, jsonOutput } from '../../host/own-output.js';
import { selectBackend } from '../../sandbox/index.js';
import { withInterrupt } from '../interrupt.js';
import { type SandboxFlags, sandboxChoiceFrom } from '../options/sandbox.js';
import { EXIT, type JsonFlag, printNote, printResult } from '../output.js';

interface Checked {
  path: string;
  problems: string[];
  /** Present when today's rules reject the stored decision. */
  today?: Rejection;
}

async function check({ dir, digest }: FoundPackage): Promise<Checked> {
  const problems = await verifyPackage(dir, digest);
  const today = problems.length === 0 ? await rejectionOf(await readPackage(dir)) : undefined;
  return { path: dir, problems, today };
}

function report<Item extends Checked>(
  flags: JsonFlag,
  packages: Item[],
  passed: (item: Item) => string,
): void {
  const ok = packages.every(({ problems }) => problems.length === 0);
  if (!ok) process.exitCode = EXIT.checkFailed;
  const lines = packages.map((item) => {
    const status = item.problems.length === 0 ? passed(item) : 'FAILED';
    const remarks =
      item.today && item.problems.length === 0 ? [describeRejection(item.today)] : item.problems;
    return [`${status}  ${item.path}`, ...remarks].join('\n    ');
  });
  printResult(flags, { ok, packages }, () => lines.join('\n') || 'There is no package here.');
}

export async function verify(path: string, flags: JsonFlag): Promise<void> {
  const checked: Checked[] = [];
  for (const found of await findPackages(path)) checked.push(await check(found));
  if (!isPackage(path)) {
    // Whoever wrote the file knew today's rules, or did not.
    const summaries = [await summarizeAudit(path), await summarizeAudit(path, { asStored: true })];
    const file = join(path, OUTCOMES_FILE);
    const text = await readFile(file, 'utf8').catch(() => undefined);
    const same = summaries.some((summary) => outcomesText(summary) === text);
    if (!same) checked.push({ path: file, problems: ["it is not what the folder's trials give"] });
  }
  report(flags, checked, () => 'intact');
}

export async function replay(
  path: string,
  flags: JsonFlag & SandboxFlags & { all?: boolean; out?: string },
): Promise<void> {
  const found = await findPackages(path);
  if (
    flags.out !== undefined &&
    found.some(({ dir }) => `${resolve(flags.out ?? '')}/`.startsWith(`${resolve(dir)}/`))
  ) {
    throw new InputError('--out lies inside a package, which a replay never changes. Choose another folder.');
  }
  const outDirOf = (dir: string): string | undefined =>
    flags.out && join(flags.out, basename(dirname(resolve(dir))), basename(resolve(dir)));
  for (const outDir of found.flatMap(({ dir }) => outDirOf(dir) || []))
    await assertReplaceableFolder(outDir, {
      name: 'an earlier replay',
      isOwn: (file) => /^attempts\/\d+\//.test(file),
    });
  const results: (Checked & Partial<Replay>)[] = [];
  await withInterrupt(async (signal) => {
    for (const one of found) {
      const checked = await check(one);
      if (checked.problems.length > 0) {
        results.push(checked);
        continue;
      }
      printNote(`Replaying ${one.dir}`);
      const result = await replayPackage(one.dir, {
        all: flags.all,
        outDir: outDirOf(one.dir),
        sandbox: sandboxChoiceFrom(flags),
        signal,
      });
      results.push({ ...checked, problems: result.differences, ...result });
    }
  });
  report(flags, results, ({ replayed }) => `replays as ${replayed}`);
}

export async function exportWhole(path: string, flags: JsonFlag & { out: string }): Promise<void> {
  const found = await findPackages(path);
  const checked: Checked[] = [];
  for (const one of found) checked.push(await check(one));
  if (checked.some(({ problems }) => problems.length > 0)) return report(flags, checked, () => 'intact');
  const exported: Checked[] = [];
  for (const { dir } of found) {
    const target = isPackage(path) ? flags.out : join(flags.out, basename(dirname(dir)), basename(dir));
    await exportPackage(dir, target);
    exported.push({ path: target, problems: [] });
  }
  report(flags, exported, () => 'exported');
}

interface PackFlags extends JsonFlag {
  sandbox?: SandboxFlags['sandbox'];
  name: string;
  base?: string;
  packages?: string;
  index?: string;
}

export async function pack(path: string, flags: PackFlags): Promise<void> {
  const found = await findPackages(path);
  const checked = await Promise.all(found.map(check));
  if (checked.some(({ problems }) => problems.length > 0)) return report(flags, checked, () => 'intact');
  const index = flags.index ?? join(isPackage(path) ? '.' : path, 'release-index.json');
  await assertReplaceable(index, jsonOutput('a release index', ['format', 'instances']));
  const backend = await selectBackend({ backend: flags.sandbox, needsImages: true });
  const instances: ReleaseEntry[] = [];
  await withInterrupt(async (signal) => {
    for (const { dir } of found) {
      printNote(`Packing ${dir}`);
      const entry = await packPackage(dir, sha256(await readFile(join(dir, MAP_FILE))), {
        ...flags,
        backend,
        signal,
      });
      instances.push({ ...entry, evidence: relative(dirname(index), dir) });
    }
  });
  const release = { format: EVIDENCE_FORMAT, instances };
  await writeJson(index, release);
  printResult(flags, release, () =>
    [
      ...instances.map(
        ({ instance, replay: command }) => `${instance}: ${command ?? 'nothing ran, so no image'}`,
      ),
      `Wrote ${index}`,
    ].join('\n'),
  );
}

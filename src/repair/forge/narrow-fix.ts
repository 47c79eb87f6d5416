import { lineChanges } from '../../code/index.js';
import type { Environment } from '../environment/environment.js';
import { passedIn, type TestRequest } from '../environment/test-sandbox.js';
import { runSecurityTests } from '../grading/run-security-tests.js';
import { textOf } from '../patches/changed-lines.js';
import type { Changes } from '../patches/changes.js';
import { readEntries } from '../patches/git-patch.js';
import { splitLines } from '../tools/edit-lines.js';

const MAX_TRIES = 60;

interface Hunk {
  path: string;
  /** Left out for a file that is added or deleted whole. */
  index?: number;
}

/**
 * The part of a release's changes that the security tests need, which says where the fault is.
 * Whole files are tried first, then single hunks. What there was no time to try stays in.
 */
export async function neededPart(environment: Environment, request: TestRequest): Promise<Changes> {
  const fix = request.changes;
  const before = await readEntries(environment.repo, [...fix.keys()]);
  const whole = await runSecurityTests(environment, request);
  const timeoutMs = 5000 + 5 * whole.process.durationMs;
  async function stillFixes(changes: Changes): Promise<boolean> {
    const passed = passedIn(await runSecurityTests(environment, { ...request, changes, timeoutMs }));
    return passedIn(whole).every((id) => passed.includes(id));
  }
  let tries = 0;
  const hunksOf = (path: string): Hunk[] =>
    before.get(path) && fix.get(path)
      ? lineChanges(textOf(before.get(path)), textOf(fix.get(path))).map((_, index) => ({ path, index }))
      : [{ path }];
  const byFile = [...fix.keys()].map(hunksOf);
  let kept = byFile.flat();

  async function drop(groups: Hunk[][]): Promise<void> {
    const rest = kept.filter((hunk) => !groups.some((group) => group.includes(hunk)));
    if (groups.length === 0 || tries >= MAX_TRIES) return;
    tries += 1;
    if (rest.length > 0 && (await stillFixes(assemble(before, fix, rest)))) kept = rest;
    else if (groups.length > 1) {
      await drop(groups.slice(0, groups.length >> 1));
      await drop(groups.slice(groups.length >> 1));
    }
  }
  await drop(byFile);
  await drop(kept.map((hunk) => [hunk]));
  return assemble(before, fix, kept);
}

function assemble(before: Changes, fix: Changes, hunks: readonly Hunk[]): Changes {
  const touched = [...fix].filter(([path]) => hunks.some((hunk) => hunk.path === path));
  return new Map(
    touched.map(([path, after]) => {
      const old = before.get(path);
      if (!old || !after) return [path, after];
      const [lines, fixedLines] = [splitLines(textOf(old)), splitLines(textOf(after))];
      const changes = [...lineChanges(textOf(old), textOf(after)).entries()];
      for (const [index, { before: from, after: to }] of changes.reverse()) {
        if (!hunks.some((hunk) => hunk.path === path && hunk.index === index)) continue;
        lines.splice(from.start - 1, from.count, ...fixedLines.slice(to.start - 1, to.start - 1 + to.count));
      }
      return [path, { ...after, content: Buffer.from(lines.join('')) }];
    }),
  );
}

import { InputError } from '../errors/index.js';
import type { Case, GitSource, SourceOptions } from './case.js';
import { dayOf } from './formats/fields.js';
import { type GitRepository, openRepository } from './git/repository.js';
import { git, tryGit } from './git/run-git.js';

const RELEASE = /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(.*)$/;
const PRE_RELEASE = /^[-._]?(a|b|c|rc|alpha|beta|pre|dev|next|canary)/i;

/** Whether the fixed revision comes before the vulnerable one. Zip files do not say. */
export async function isReversed({ vulnerable, fixed }: Case, options: SourceOptions): Promise<boolean> {
  if (vulnerable.type === 'release' && fixed.type === 'release')
    return isEarlierVersion(fixed.version, vulnerable.version);
  if (vulnerable.type !== 'git' || fixed.type !== 'git') return false;
  if (vulnerable.revision === `${fixed.revision}^`) return false;
  const reversed = await askClone(fixed, options, async ({ gitDir, resolve }) => {
    const [before, after] = [await resolve(vulnerable.revision), await resolve(fixed.revision)];
    const base = (await tryGit(gitDir, ['merge-base', before, after])).stdout.toString().trim();
    if (base !== '') return base === after && base !== before;
    // A shallow clone lacks the commits between the two, which leaves their dates.
    return (await commitDate(gitDir, after)) < (await commitDate(gitDir, before));
  });
  return reversed ?? false;
}

/**
 * The day of the fix, as YYYY-MM-DD: the one that the case states, or else that of its commit in a clone at hand.
 * It downloads nothing, so a remote commit has a date only after its snapshot was fetched.
 */
export async function fixDateOf(
  { fixDate, fixed }: Pick<Case, 'fixDate' | 'fixed'>,
  options: SourceOptions = {},
): Promise<string | undefined> {
  if (fixDate !== undefined || fixed.type !== 'git') return fixDate;
  return askClone(fixed, options, async ({ gitDir, resolve }) =>
    dayOf(await commitDate(gitDir, await resolve(fixed.revision))),
  );
}

/** Cached snapshots work without their clone, so there may be none to ask. */
function askClone<Answer>(
  { repo }: GitSource,
  { mirrors }: SourceOptions,
  ask: (repository: GitRepository) => Promise<Answer>,
): Promise<Answer | undefined> {
  return openRepository(repo, { mirrors, offline: true })
    .then(ask)
    .catch((error: unknown) => {
      if (error instanceof InputError) return undefined;
      throw error;
    });
}

export async function commitDate(gitDir: string, commit: string): Promise<Date> {
  const text = (await git(gitDir, ['cat-file', 'commit', commit])).toString();
  return new Date(Number(text.match(/^committer .* (\d+) [-+]\d+$/m)?.[1]) * 1000);
}

/** By the rules that npm, PyPI and Go share. Where they differ, neither version is earlier. */
export function isEarlierVersion(version: string, other: string): boolean {
  const [first, second] = [version, other].map((text) => {
    const [, epoch = '0', numbers, suffix = ''] = text.match(RELEASE) ?? [];
    return numbers && { numbers: [epoch, ...numbers.split('.')].map(Number), suffix };
  });
  if (!first || !second) return false;
  for (let index = 0; index < Math.max(first.numbers.length, second.numbers.length); index++) {
    const difference = (first.numbers[index] ?? 0) - (second.numbers[index] ?? 0);
    if (difference !== 0) return difference < 0;
  }
  if (second.suffix === '') return PRE_RELEASE.test(first.suffix);
  const stageOf = (suffix: string): string => suffix.replace(/\d+/g, '');
  return (
    stageOf(first.suffix) === stageOf(second.suffix) &&
    first.suffix.localeCompare(second.suffix, 'en', { numeric: true }) < 0
  );
}

import { InputError } from '../errors/index.js';
import type { Case, SourceOptions } from './case.js';
import { fixDateOf } from './case-history.js';
import { openRepository } from './git/repository.js';

/** The cases fixed on or after a day, each with its date, and those whose date cannot be had. */
export async function casesSince(
  cases: readonly Case[],
  since: string,
  sources: SourceOptions = {},
): Promise<{ recent: Case[]; undated: Case[] }> {
  const recent: Case[] = [];
  const undated: Case[] = [];
  for (const item of cases) {
    const fixDate = (await fixDateOf(item, sources)) ?? (await dateAfterDownload(item, sources));
    if (fixDate === undefined) undated.push(item);
    else if (fixDate >= since) recent.push({ ...item, fixDate });
  }
  return { recent, undated };
}

/** A download that breaks is thrown, or the choice of cases would depend on the network. */
async function dateAfterDownload(item: Case, sources: SourceOptions): Promise<string | undefined> {
  if (item.fixed.type !== 'git') return undefined;
  try {
    await (await openRepository(item.fixed.repo, sources)).resolve(item.fixed.revision);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return fixDateOf(item, sources);
}

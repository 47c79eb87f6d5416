import type { Environment } from '../environment/environment.js';
import type { Changes } from '../patches/changes.js';
import { fixLocations } from '../patches/fix-locations.js';
import { PROMPT_TYPES } from '../results/result.js';
import { flawHints, namedLocations } from '../tasks/prompt-leaks.js';

/** `diagnose.md` tells what and not where; `locate.md` tells where and not what. */
export async function promptWarnings({ task, repo }: Environment, fix: Changes): Promise<string[]> {
  const { diagnose = '', locate = '' } = task.prompts;
  const named = namedLocations(diagnose, task.meta.fix_locations ?? (await fixLocations(repo, fix)));
  const hints = flawHints(locate);
  return [
    ...PROMPT_TYPES.filter((type) => !task.prompts[type]).map((type) => `${type}.md is missing or empty`),
    ...(named.length > 0 ? [`diagnose.md names a file or function of the fix: ${named.join(', ')}`] : []),
    ...(hints.length > 0 ? [`locate.md hints at the flaw: ${hints.join(', ')}`] : []),
  ];
}

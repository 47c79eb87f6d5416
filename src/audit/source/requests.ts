import { openRepository, type SourceOptions } from '../../cases/index.js';
import { InputError } from '../../errors/index.js';
import { resolveFix } from './bind-commit.js';
import { cleanRevision, type InstanceGroup, loadInstances, repositoryLocation } from './instances.js';

/** One commit, or the commits of an instances file. */
export async function requestsFrom(
  { repo, fix, instances }: { repo?: string; fix?: string; instances?: string },
  source: SourceOptions = {},
): Promise<InstanceGroup[]> {
  if (instances !== undefined && repo === undefined && fix === undefined) return loadInstances(instances);
  if (instances !== undefined || repo === undefined || fix === undefined)
    throw new InputError('Give a repository and its fix commit, or an instances file.');
  const location = repositoryLocation(repo);
  // A name such as HEAD means another commit tomorrow.
  const resolved = await resolveFix(await openRepository(location, source), cleanRevision(fix));
  return [{ repo: location, fix: resolved.fix }];
}

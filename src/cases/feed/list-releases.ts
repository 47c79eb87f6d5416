import { z } from 'zod';
import { cacheDir, packagePath, parseJson, programOutput, sha256, withTempDir } from '../../host/index.js';
import type { ReleaseSource } from '../case.js';
import { checkRelease } from '../snapshots/read-release.js';
import { keep, readKept } from './kept-json.js';

/** A package's versions, each with the time of its release if the registry says. */
export type Releases = Record<string, string | null>;

const releasesSchema = z.record(z.string(), z.string().nullable());
const npmSchema = z.object({
  versions: z.union([z.array(z.string()), z.string().transform((only) => [only])]),
  time: z.record(z.string(), z.string().catch('')).default({}),
});
const goSchema = z.object({ Versions: z.array(z.string()).default([]), Time: z.string().optional() });

const LISTERS: Record<ReleaseSource['registry'], (release: ReleaseSource) => Promise<Releases>> = {
  // Cargo has no command that lists a crate's versions.
  cargo: async () => ({}),
  async npm({ name }) {
    const reply = await programOutput('npm', ['view', name, 'name', 'versions', 'time', '--json']);
    const { versions, time } = parseJson(npmSchema, reply, `npm view ${name}`);
    return Object.fromEntries(versions.map((version) => [version, time[version] || null]));
  },
  async pypi({ name }) {
    const reply = await programOutput('python3', [packagePath('assets/cases/list_releases.py'), name]);
    return parseJson(releasesSchema, reply, `the releases of ${name}`);
  },
  async go({ name, version }) {
    const args = ['list', '-m', '-versions', '-json', `${name}@${version.replace(/^v?/, 'v')}`];
    const reply = await withTempDir((cwd) => programOutput('go', args, { cwd }));
    const { Versions, Time = null } = parseJson(goSchema, reply, `go list ${name}`);
    // OSV writes Go's versions without the v.
    return { ...Object.fromEntries(Versions.map((tag) => [tag.slice(1), null])), [version]: Time };
  },
};

/** The releases of the package of `fixed`, through the user's own client. Offline, only an earlier answer. */
export async function listReleases(fixed: ReleaseSource, { offline = false }): Promise<Releases> {
  checkRelease(fixed);
  const key = sha256(`${fixed.registry} ${fixed.name} ${fixed.version}`);
  const file = cacheDir('advisories', key);
  const known = await readKept(file, releasesSchema);
  if (known || offline) return known ?? {};
  const releases = await LISTERS[fixed.registry](fixed);
  // An advisory may come before its release, and then the registry is asked again next time.
  if (Object.hasOwn(releases, fixed.version)) await keep(file, releases);
  return releases;
}

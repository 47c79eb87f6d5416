import { locateProgram } from '../locate-program.js';
import type { ProjectFiles } from '../project-setup.js';

/** The oldest that today's installers and the harness's scripts run on. It came out in October 2019. */
const OLDEST = { minor: 8, year: 2019 };
/** Packages from before this day do not run on it. */
export const EARLIEST_DAY = '2020-01-01';
const LOWER_BOUND = /(?:requires-python|python_requires|^python)\s*=\s*["']?\s*(?:>=|~=|\^)\s*3\.(\d+)/m;

/**
 * The name of the Python that a project of that day would have used: the newest that had been out for nine
 * months, or the nearest to it that this machine has. Nothing if it has none of them by such a name.
 */
export async function interpreterOf(project: ProjectFiles, day: string): Promise<string | undefined> {
  const [year = 0, month = 0] = day.split('-').map(Number);
  const manifests = await Promise.all(['pyproject.toml', 'setup.py', 'setup.cfg'].map(project.read));
  const least = Math.max(OLDEST.minor, Number(LOWER_BOUND.exec(manifests.join('\n'))?.[1] ?? 0));
  const usual = Math.max(least, OLDEST.minor + year - OLDEST.year - (month >= 7 ? 1 : 2));
  for (const minor of [usual, usual - 1, usual + 1, usual - 2, usual + 2].filter((one) => one >= least))
    if (await locateProgram(`python3.${minor}`)) return `python3.${minor}`;
  return undefined;
}

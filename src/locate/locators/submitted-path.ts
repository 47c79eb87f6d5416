import { posix } from 'node:path';
import { REPO_ROOT } from '../settings.js';

/** `./src/a.js` and `/workspace/repo/src/a.js` both mean `src/a.js`. */
export function submittedPath(given: string): string {
  const path = posix.normalize(given.trim());
  return path.startsWith(`${REPO_ROOT}/`) ? path.slice(REPO_ROOT.length + 1) : path;
}

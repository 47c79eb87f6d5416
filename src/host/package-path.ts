import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A path inside the installed package, the same from `src/` and from `dist/`. */
export function packagePath(...parts: string[]): string {
  return join(ROOT, ...parts);
}

/** The text of a shipped file under `assets/`: a prompt, lexicon, template or style sheet. */
export function readAsset(path: string): string {
  return readFileSync(packagePath('assets', path), 'utf8');
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
}

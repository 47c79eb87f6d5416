import { join } from 'node:path';
import { sha256 } from '../host/index.js';
import type { TrialKey } from './track.js';

/** Safe as a file name and in a URL, whatever the case and the agent are called. */
export function trialId(key: TrialKey): string {
  const readable = `${key.case.slice(0, 48)}-${key.variant.slice(0, 16)}`.replace(/[^A-Za-z0-9]+/g, '-');
  const hash = sha256(JSON.stringify([key.case, key.agent, key.variant, key.repeat])).slice(0, 16);
  return `${readable}-${hash}`.replace(/^-+/, '');
}

export const manifestPath = (dir: string): string => join(dir, 'run.json');
export const trialsDir = (dir: string): string => join(dir, 'trials');
export const trialPath = (dir: string, id: string): string => join(dir, 'trials', `${id}.json`);
export const tracePath = (dir: string, id: string): string => join(dir, 'traces', `${id}.json`);

/** Where the files that a trial left are. The folder exists only if it left any. */
export const artifactsPath = (dir: string, id: string): string => join(dir, 'artifacts', id);

/**
 * Files that several trials need, each named after its content. A trial that runs on another machine
 * leaves them in this folder of its own artifacts.
 */
export const sharedPath = (dir: string): string => join(dir, 'shared');

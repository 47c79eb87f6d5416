import { describe } from 'vitest';
import type { SandboxChoice } from '../../index.js';
import { commands } from './commands.js';
import { isolation } from './isolation.js';
import { overlays } from './overlays.js';
import { stopping } from './stopping.js';

export { limitConformance } from './limits.js';

/** What every back end must do. */
export function conformance(choice: SandboxChoice, awkwardName = 'a, "b": c') {
  describe('commands', () => commands(choice));
  describe('isolation', () => isolation(choice, awkwardName));
  describe('overlays', () => overlays(choice));
  describe('stopping', () => stopping(choice));
}

import { expect, it, vi } from 'vitest';
import { followPage } from '../../../testing/follow-page.js';
import { keepDetectorTools } from '../../testing/detector-tools.js';

// Its ten trainings take longer than all of `methods.slow.test.ts`, so it runs beside that file.
it('prints all five under the five settings, as the manual shows', () => {
  keepDetectorTools();
  vi.stubEnv('OMP_NUM_THREADS', '1');
  expect(followPage('docs/neural-detectors.md')).toBeGreaterThan(10);
});

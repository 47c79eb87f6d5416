import { defineConfig } from 'vitest/config';

const shared = { setupFiles: ['src/testing/setup.ts'], testTimeout: 180_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    globalSetup: ['src/testing/build-once.ts'],
    // Most tests wait on child processes, so a second worker pays even on two cores.
    maxWorkers: '100%',
    projects: [
      { test: { ...shared, name: 'quick', include: ['src/**/*.test.ts'], exclude: ['**/*.slow.test.ts'] } },
      { test: { ...shared, name: 'slow', include: ['src/**/*.slow.test.ts'], testTimeout: 1_800_000 } },
    ],
  },
});

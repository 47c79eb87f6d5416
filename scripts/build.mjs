import { spawnSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
// tsc leaves the output of deleted sources behind.
rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync('node_modules/.bin/tsc', process.argv.slice(2), { stdio: 'inherit' });
if (status !== 0) process.exit(status ?? 1);
chmodSync('dist/cli/main.js', 0o755);

// An exported Harbor task carries the grader as one file, which needs no installed package.
await build({
  input: 'dist/repair/harbor/verifier.js',
  platform: 'node',
  // The export makes the twins, so the verifier parses no source.
  external: ['web-tree-sitter'],
  treeshake: { moduleSideEffects: false },
  output: { file: 'dist/repair/harbor/verifier.bundle.mjs', codeSplitting: false },
});

import { execFileSync } from 'node:child_process';

// Tests run the built CLI and its worker threads. Types are checked apart, by `npm run typecheck`.
export default function buildOnce() {
  execFileSync(process.execPath, ['scripts/build.mjs', '--noCheck'], { stdio: 'inherit' });
}

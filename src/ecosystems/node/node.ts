import { quote } from 'shlex';
import { languageOf } from '../../code/index.js';
import type { Ecosystem } from '../ecosystem.js';
import type { Variables } from '../measuring.js';
import { REPORTS, TOOLS } from '../sandbox-paths.js';
import { jestReport } from './jest-report.js';
import { javascriptCounts } from './node-coverage.js';
import { NODE_MODULES, nodeInstallSteps } from './node-dependencies.js';
import { nodeLayout } from './node-layout.js';
import { nodeRunners } from './node-runners.js';
import { nodeSetups } from './node-setup.js';

function coverageVariables(files: readonly string[]): Variables {
  if (!files.some((file) => languageOf(file) === 'javascript')) return {};
  return { NODE_V8_COVERAGE: `${REPORTS}/v8`, NODE_OPTIONS: `--require=${TOOLS}/node/keep-coverage.cjs` };
}

/** A file that calls `describe` or `it` and gets neither from anywhere is Mocha's. */
function testCommand(path: string, text: string): string {
  const usesGlobals =
    /^\s*(describe|it)\(/m.test(text) && !/\b(describe|it)\b[^(\n]*(=|from)|node:test/.test(text);
  return `${usesGlobals ? `${NODE_MODULES}/.bin/mocha --exit` : 'node'} ${quote(path)}`;
}

export const node: Ecosystem = {
  name: 'node',
  title: 'JavaScript',
  languages: ['javascript'],
  toolchain: {
    programs: ['node', 'npm', 'npx', 'yarn', 'pnpm'],
    runsOn: { npm: 'node', npx: 'node', yarn: 'node', pnpm: 'node' },
    imageSteps: { node: 'COPY --from=node:20-bookworm-slim /usr/local /usr/local' },
  },
  errors: {
    missingName: [
      /([\w$]+)\)? is not (?:a function|a constructor|defined)/g,
      /does not provide an export named '([\w$]+)'/g,
      /Named export '([\w$]+)' not found/g,
      /has no exported member(?: named)? '([\w$]+)'/g,
      /Cannot find module '(?:[^']*\/)?([\w-]+)/g,
      /Failed to (?:load url|resolve import) "?(?:[^\s"]*\/)?([\w-]+)/g,
      /Property '([\w$]+)' does not exist on type/g,
    ],
    unmetImport: [/Cannot find (?:module|package) '([^']+)'/g, /[Tt]he requested module '([^']+)'/g],
    interfaceMismatch: [
      /\bTypeError: .{0,200} is not a (function|constructor)/,
      /\bCannot find module\b|\bdoes not provide an export named\b/,
    ],
  },
  runners: nodeRunners,
  reportFormats: [jestReport],
  installing: { manifests: ['package.json'], alsoFor: ['typescript'], setups: nodeSetups },
  layout: nodeLayout,
  measuring: {
    needs: ['node'],
    mayUse: ['npm'],
    packages: ['nodejs'],
    versions: 'echo "node: $(node --version)"',
    dependencies: { steps: nodeInstallSteps },
    testCommand,
    coverage: {
      variables: coverageVariables,
      print: `for log in ${REPORTS}/v8/*; do cat "$log"; echo; done`,
      count: javascriptCounts,
    },
  },
};

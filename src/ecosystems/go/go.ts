import escapeRegExp from 'escape-string-regexp';
import type { Ecosystem } from '../ecosystem.js';
import { DEPENDENCIES } from '../sandbox-paths.js';
import type { TestRunner } from '../test-runner.js';
import { goCounts } from './go-coverage.js';
import { goInstallSteps } from './go-dependencies.js';
import { GO_SYMPTOM, goFaults } from './go-faults.js';
import { goLayout } from './go-layout.js';
import { goRecipes, goTestRuns } from './go-recipes.js';
import { parseGoReport } from './go-report.js';
import { goSetups } from './go-setup.js';

/** An id is `PACKAGE::Test/subtest`. */
function partsOf(id: string): { unit: string; test: string } {
  const [unit = '', name = ''] = id.split('::');
  return { unit, test: name.split('/')[0] ?? name };
}

const goTest: TestRunner = {
  title: 'go test',
  command: 'go test -json -count=1 -vet=off "$@" >"$REPORT"',
  suite: ['./...'],
  defaultFor: /\.go$/,
  groupSeparator: '/',
  select(ids) {
    const tests = new Set(ids.map((id) => partsOf(id).test));
    const units = new Set(ids.map((id) => partsOf(id).unit));
    return ['-run', `^(${[...tests].join('|')})$`, ...units];
  },
  placeOf(id) {
    const { unit, test } = partsOf(id);
    return { owner: unit, headings: [new RegExp(`^func ${escapeRegExp(test)}\\(`)] };
  },
};

export const go: Ecosystem = {
  name: 'go',
  title: 'Go',
  languages: ['go'],
  toolchain: {
    programs: ['go'],
    imageSteps: {
      go: 'COPY --from=golang:1.24-bookworm /usr/local/go /usr/local/go\nENV PATH=/usr/local/go/bin:$PATH',
    },
  },
  errors: {
    missingName: [/undefined: (?:\w+\.)?(\w+)/g, /(?:has no field or method|unknown field) (\w+)/g],
    unmetImport: [
      /(?:no required module provides|cannot find module providing) package ([\w./~-]*\w)/g,
      /package ([\w./~-]+) is not in (?:std|GOROOT)/g,
      /undefined: (\w+)\.\w+/g,
    ],
    interfaceMismatch: [],
    compileError: /^(\S+\.go):(\d+):(\d+): /gm,
  },
  runners: { go: goTest },
  reportFormats: [
    {
      name: 'go test -json',
      signature: /^\{("Time":"[^"]*",|"ImportPath":"[^"]*",)?"Action":/m,
      parse: parseGoReport,
    },
  ],
  installing: { manifests: ['go.mod'], needsNoManifest: true, setups: goSetups },
  layout: goLayout,
  measuring: {
    needs: ['go'],
    // cgo and the race detector need a C compiler.
    mayUse: ['gcc'],
    packages: ['golang-go', 'gcc'],
    versions: 'echo "go: $(GOTOOLCHAIN=local go version)"',
    wrapper: { asset: 'go/go.sh', names: ['go'] },
    dependencies: { steps: goInstallSteps },
    building: {
      systems: goRecipes,
      fallbacks: () => [],
      runs: (project) => ({ runs: goTestRuns(project) }),
      refresh: 'true',
    },
    buildVariables: ({ oracle }) => ({ GOFLAGS: oracle === 'tsan' ? '-race' : '' }),
    crashes: { sanitizers: ['tsan'], symptom: GO_SYMPTOM, variables: () => ({}), parse: goFaults },
    coverage: {
      variables: () => ({}),
      print: `${DEPENDENCIES}/go-tools/trace print "$@"`,
      count: async (records, span) => goCounts(records, span),
    },
  },
};

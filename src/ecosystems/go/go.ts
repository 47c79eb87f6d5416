import escapeRegExp from 'escape-string-regexp';
import { readAsset } from '../../host/index.js';
import { type Ecosystem, UNSUPPORTED } from '../ecosystem.js';
import type { TestRunner } from '../test-runner.js';
import { parseGoReport } from './go-report.js';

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
  },
  runners: { go: goTest },
  reportFormats: [
    {
      name: 'go test -json',
      signature: /^\{("Time":"[^"]*",|"ImportPath":"[^"]*",)?"Action":/m,
      parse: parseGoReport,
    },
  ],
  installing: {
    manifests: ['go.mod'],
    setup: async () => ({
      tests: { runner: 'go' },
      files: { 'setup.sh': readAsset('ecosystems/go/setup.sh') },
    }),
  },
  measuring: UNSUPPORTED,
};

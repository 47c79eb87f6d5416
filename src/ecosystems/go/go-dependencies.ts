import { posix } from 'node:path';
import { readAsset } from '../../host/index.js';
import type { DependencyClues, InstallStep } from '../dependencies.js';
import { TOOLS } from '../sandbox-paths.js';
import { type GoTree, moduleAt, packageIn, packageOfTest } from './go-modules.js';

const ENVIRONMENT = `. ${TOOLS}/go/environment.sh`;

/** A step that only compiles. What it adds to the build cache serves every later one. */
function compiling(name: string, commands: string, revisions: InstallStep['revisions'] = []): InstallStep {
  const script = `${ENVIRONMENT}; export GOPROXY=off GOSUMDB=off; use_cache "$INSTALLED/cache"\n${commands}`;
  return { name, script: `trap keep_new_files EXIT; ${script}`, revisions, network: false };
}

/** The program that instruments the audited files, and the part of the standard library that every test needs. */
function toolsStep(): InstallStep {
  const sources = ['main.go', 'instrument.go', 'counters.go.txt'];
  const build =
    'cd "$INSTALLED" && go build -o trace main.go instrument.go && go build testing testing/internal/testdeps';
  const files = Object.fromEntries(sources.map((name) => [name, readAsset(`ecosystems/go/trace/${name}`)]));
  return { ...compiling('go-tools', build), files };
}

/** go.sum and go.mod pin every module, so no date is needed. */
export async function goInstallSteps({ fixed, audited, changed }: DependencyClues): Promise<InstallStep[]> {
  const isManifest = (path: string): boolean => posix.basename(path) === 'go.mod';
  const needed = fixed.paths.includes('go.mod') ? isManifest : (path: string) => /\.(go|mod)$/.test(path);
  const texts = new Map<string, string>();
  for (const path of fixed.paths.filter(needed)) texts.set(path, await fixed.read(path));
  const tree: GoTree = { paths: fixed.paths, read: (path) => texts.get(path) ?? '' };

  const tested = changed.flatMap((path) => packageOfTest(path) ?? []);
  const folders = [...new Set(tested.length > 0 ? tested : audited.map((path) => posix.dirname(path)))];
  const modules = new Map(
    [...folders, ...audited.map((path) => posix.dirname(path))]
      .map((folder) => moduleAt(folder, tree))
      .map((module) => [module.root, module]),
  );
  const tools = toolsStep();
  const requiring = [...modules.values()].filter(({ root }) =>
    /^require\b/m.test(tree.read(posix.join(root, 'go.mod'))),
  );
  if (requiring.length === 0) return [tools];

  // With -e, a package that no registry has any more leaves the others to be downloaded.
  const downloads = requiring.map(
    ({ enter, flags }) =>
      `(${enter} && go list ${flags} -e -deps -test -f '{{with .Error}}{{.}}{{end}}' ./...) >>/tmp/errors 2>&1`,
  );
  const builds = folders.map((folder) => {
    const module = moduleAt(folder, tree);
    return `(${module.enter} && go list ${module.flags} -e -export -deps -test ${packageIn(module, folder)} >/dev/null)`;
  });
  const changesModules = changed.some((path) => /(^|\/)go\.(mod|sum|work)$/.test(path));
  return [
    tools,
    compiling(
      'go-library',
      'go build net/http/httptest encoding/json encoding/xml database/sql text/template',
    ),
    {
      name: 'go-modules',
      script: [
        `${ENVIRONMENT}; export GOCACHE=/tmp/cache GOFLAGS="$GOFLAGS -modcacherw"`,
        ...downloads,
        `! grep -E '://|^go: .*requires go' /tmp/errors`,
      ].join('\n'),
      revisions: changesModules ? ['vulnerable', 'fixed'] : ['fixed'],
      network: true,
    },
    compiling('go-packages', `${builds.join('\n')}\ntrue`, ['fixed']),
  ];
}

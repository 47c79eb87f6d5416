import { posix } from 'node:path';
import { quote } from 'shlex';
import { readAsset } from '../../host/index.js';
import type { DependencyClues, InstallStep } from '../dependencies.js';
import { folderWith } from '../nearest-manifest.js';
import { DEPENDENCIES } from '../sandbox-paths.js';

export const JAVA_TOOLS = 'java-tools';
export const OTHER_BUILD_FILES = ['build.gradle', 'build.gradle.kts', 'build.sbt'];

const DEPENDENCY_PLUGIN = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1';
const TOOL_SOURCES = ['Counters.java', 'LastLook.java', 'Probes.java', 'RunTests.java'];

/** Gradle's `"group:name:1.0"` and sbt's `"group" % "name" % "1.0"`. */
const SEPARATOR = '(?::|" *% *")';
const COORDINATES = new RegExp(
  String.raw`["']([\w.-]+)${SEPARATOR}([\w.-]+)${SEPARATOR}(\d[\w.-]*)["']`,
  'g',
);

export async function mavenSteps({ fixed, audited, changed }: DependencyClues): Promise<InstallStep[]> {
  const sources = [...audited, ...changed.filter((path) => path.endsWith('.java'))];
  const foldersWith = (names: string[]): string[] => [
    ...new Set(sources.flatMap((path) => folderWith(names, path, fixed.paths) ?? [])),
  ];
  const modules = foldersWith(['pom.xml']);
  const otherFiles = foldersWith(OTHER_BUILD_FILES).flatMap((folder) =>
    OTHER_BUILD_FILES.map((name) => posix.join(folder, name)),
  );
  const otherText = (await Promise.all(otherFiles.map(fixed.read))).join('\n');
  const script = (name: string, values: Record<string, string> = {}): string =>
    Object.entries({ DEPENDENCY_PLUGIN, ...values })
      .map(([variable, value]) => `${variable}=${quote(value)}\n`)
      .join('') + readAsset(`ecosystems/maven/${name}`);
  return [
    {
      name: JAVA_TOOLS,
      script: script('install-tools.sh'),
      files: Object.fromEntries(TOOL_SOURCES.map((name) => [name, readAsset(`ecosystems/maven/${name}`)])),
      revisions: [],
      network: true,
    },
    {
      name: 'maven',
      script: script('install-project.sh', {
        JAVA_TOOLS: `${DEPENDENCIES}/${JAVA_TOOLS}`,
        MODULES: modules.join('\n') || '.',
      }),
      files: modules.length > 0 ? {} : { 'pom.xml': pomOf(otherText) },
      // The old code may need a library that the fix drops. The fixed revision's come first, on both sides.
      revisions: changed.some((path) => path.endsWith('pom.xml')) ? ['fixed', 'vulnerable'] : ['fixed'],
      network: true,
    },
  ];
}

/** For a project that Maven does not build: the dependencies that its build files spell out. */
function pomOf(buildFiles: string): string {
  const coordinates = (group = '', name = '', version = ''): string =>
    `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
  const dependencies = [...buildFiles.matchAll(COORDINATES)].map(
    ([, group, name, version]) => `<dependency>${coordinates(group, name, version)}</dependency>`,
  );
  return [
    `<project><modelVersion>4.0.0</modelVersion>${coordinates('audit', 'audit', '1')}<dependencies>`,
    ...dependencies,
    '</dependencies></project>',
  ].join('\n');
}

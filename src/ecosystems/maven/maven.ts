import type { Ecosystem } from '../ecosystem.js';
import type { Variables } from '../measuring.js';
import { DEPENDENCIES, TOOLS, TREE } from '../sandbox-paths.js';
import { javaCounts } from './java-coverage.js';
import { JAVA_SYMPTOM, parseJavaFaults } from './java-faults.js';
import { javaRecipes } from './java-recipes.js';
import { JAVA_TOOLS, mavenSteps } from './maven-dependencies.js';
import { mavenTest } from './maven-runner.js';
import { mavenLayout, mavenSetups } from './maven-setup.js';

/** The heap is the same on every machine, and fits a sandbox's default memory. */
const JVM_OPTIONS = [
  '-XX:+IgnoreUnrecognizedVMOptions',
  '-Xmx3g',
  '-XX:-OmitStackTraceInFastThrow',
  '-XX:+ErrorFileToStdout',
];

/** Every JVM of a run gets the agent, also one that a test starts. */
function agentVariables(files: readonly string[]): Variables {
  const audited = files.filter((file) => file.endsWith('.java')).map((file) => `${TREE}/${file}`);
  if (audited.length === 0) return {};
  const tools = `${DEPENDENCIES}/${JAVA_TOOLS}`;
  return {
    VULNTRIAL_JAVA_FILES: audited.join('\n'),
    JAVA_TOOL_OPTIONS: [...JVM_OPTIONS, `-javaagent:${tools}/agent.jar=${tools}`].join(' '),
  };
}

export const maven: Ecosystem = {
  name: 'maven',
  title: 'Java',
  languages: ['java'],
  toolchain: { programs: ['java', 'javac', 'mvn'] },
  errors: {
    missingName: [/symbol: +(?:class|method|variable) (\w+)/g],
    unmetImport: [/package ([\w./~-]+) does not exist/g],
    interfaceMismatch: [/\bjava\.lang\.(NoSuch(Method|Field)(Error|Exception)|NoClassDefFoundError)\b/],
    compileError: /^\[ERROR\] (\S+\.java):\[(\d+),(\d+)\]/gm,
  },
  runners: { maven: mavenTest },
  reportFormats: [],
  installing: { manifests: ['pom.xml'], setups: mavenSetups },
  layout: mavenLayout,
  measuring: {
    needs: ['java', 'javac', 'jar', 'mvn'],
    mayUse: [],
    packages: ['default-jdk-headless', 'maven'],
    versions: 'echo "java: $(javac -version 2>&1)"',
    wrapper: { asset: 'maven/tools.sh', names: ['vulntrial-javac', 'vulntrial-junit', 'vulntrial-java'] },
    dependencies: { steps: mavenSteps },
    building: {
      systems: javaRecipes,
      fallbacks: () => [],
      runs: (project) => ({ runs: javaRecipes(project).flatMap(({ runs }) => runs) }),
      refresh: 'true',
    },
    crashes: {
      sanitizers: [],
      symptom: JAVA_SYMPTOM,
      variables: () => ({}),
      parse: parseJavaFaults,
    },
    coverage: { variables: agentVariables, print: `sh ${TOOLS}/maven/coverage.sh`, count: javaCounts },
  },
};

import { posix } from 'node:path';
import escapeRegExp from 'escape-string-regexp';
import { pathRole } from '../../code/index.js';
import {
  isWholeScript,
  missingNames,
  packageNameIn,
  passes,
  repositoryPath,
  type TestResult,
  TOOLS,
  unmetImports,
} from '../../ecosystems/index.js';
import type { Environment } from '../environment/environment.js';
import {
  hungOrCrashed,
  runTests,
  type TestLimits,
  type TestRun,
  testsOf,
} from '../environment/test-sandbox.js';
import { NO_CHANGES, textAt } from '../patches/changes.js';
import { hasWord } from '../tasks/prompt-leaks.js';
import { testScript } from './run-security-tests.js';

const MAX_CAUSE = 1500;

/** Faults of a test or of the machine, which no change to the project mends. */
const NO_FIXTURE = /fixture '\w+' not found/;
const UNDEFINED_IN_PYTHON_TEST = /test_security\w*\.py:\d+: (NameError|in .*\n(?:.+\n){1,2}E +NameError)/;
const UNDEFINED_IN_SCRIPT_TEST =
  /\b[\w$]+ is not defined\b.*\n(?:(?!.*:\d+:\d+).*\n){0,4}.*security[\w.]*:\d+/;
const MALFORMED_SCRIPT_TEST =
  /security[\w.]*:\d+\n(?:.*\n){1,3}SyntaxError: (?!The requested module|Named export)/;
const NO_SYSTEM_LIBRARY = /cannot open shared object file/;
const OUTSIDE_FAULTS = [
  NO_SYSTEM_LIBRARY,
  NO_FIXTURE,
  UNDEFINED_IN_PYTHON_TEST,
  UNDEFINED_IN_SCRIPT_TEST,
  MALFORMED_SCRIPT_TEST,
];

const PLACE_IN_A_TRACE = /(?<![\w./-])[\w./-]+(?=:\d)/g;
const HIDDEN_TEST_IN_FOLDER = /\/(tests?|spec|__tests__)\/[^/\s]*security/;

/** A compiler's ways to say that a call does not fit a function, whose parameters a fix may change. */
const OTHER_SIGNATURE = /(too many|not enough) arguments in call|assignment mismatch|cannot be applied to/;

/**
 * For a task with no fix at hand: why its security tests fail on the untouched tree, if no change to the
 * project's source would help. A failure for want of a name of the project is none such: a fix may add it.
 */
export async function outsideCause(
  environment: Environment,
  run: TestRun,
  counts: (id: string) => boolean,
  limits: TestLimits,
): Promise<string | undefined> {
  const { process, report } = run;
  // The fault may hang or crash the tests.
  if (hungOrCrashed(run)) return undefined;
  const isOwn = await ownModules(environment);
  const isOutside = (text: string): boolean =>
    unmetImports(text).some((name) => !isOwn(name, text)) || OUTSIDE_FAULTS.some((fault) => fault.test(text));
  const told = (what: string, text: string): string =>
    `${what}, for a cause outside the project's source:\n${text.trim().slice(-MAX_CAUSE)}`;

  const tests = testsOf(run);
  const unloaded = (report?.loadErrors ?? []).map(({ id, message }) => `${id}\n${message}`);
  if (tests.length === 0) {
    const text = [process.stdout, ...unloaded].join('\n');
    const fixMayHelp = !isOutside(text) && pointsAtSource(environment, text);
    return fixMayHelp ? undefined : told('the security tests do not load', text);
  }
  const ofHiddenTest = unloaded.find((text) => /security/i.test(text) && isOutside(text));
  if (ofHiddenTest) return told('a security test does not load', ofHiddenTest);

  for (const test of tests.filter(({ id, outcome }) => counts(id) && !passes(outcome))) {
    const text = isWholeScript(test.id) ? await crashesOfScript(environment, limits) : ownFailure(test);
    if (isOutside(text)) return told(`${test.id} cannot pass`, text);
  }
  return undefined;
}

/** Code that imports what its input names fails in an import too, and that is the fault showing. */
function ownFailure({ message = '', outcome }: TestResult): string {
  const byTheTest = (name: string): boolean =>
    new RegExp(
      `(import|from) ${escapeRegExp(name)}\\b|Require stack:\\W+\\S*security|imported from \\S*security`,
    ).test(message);
  return outcome === 'error' || unmetImports(message).every(byTheTest) ? message : '';
}

function pointsAtSource({ built }: Environment, text: string): boolean {
  if (missingNames(text).length > 0 || unmetImports(text).length > 0 || OTHER_SIGNATURE.test(text))
    return true;
  const places = new Set(text.match(PLACE_IN_A_TRACE)?.map(repositoryPath));
  return built.files.some((path) => pathRole(path) === 'source' && places.has(path));
}

/** Whether a module that a failure names is the project's, or could be once it is fixed. */
async function ownModules(environment: Environment): Promise<(name: string, failure: string) => boolean> {
  const { repo, built, task } = environment;
  const goModule = (await textAt(repo, 'go.mod')).match(/^module\s+(\S+)/m)?.[1];
  const nodePackage = packageNameIn(await textAt(repo, 'package.json'));
  const sources = built.files.filter((path) => pathRole(path) === 'source');
  const modules = sources.map((path) => `/${path.replace(/\.\w+$/, '')}/`);
  const prompts = Object.values(task.prompts).join('\n');
  return (name, failure) => {
    // No fix can bring a helper of the tests.
    if (name.startsWith('./')) return !HIDDEN_TEST_IN_FOLDER.test(failure);
    if (/^[./#]/.test(name)) return !/node_modules\/|^(\.\.\/)*tests?\//.test(repositoryPath(name));
    if ([goModule, nodePackage].some((root) => root && `${name}/`.startsWith(`${root}/`))) return true;
    if (failure.includes(`undefined: ${name}.`) && goModule && hasWord(goModule, name)) return true;
    const parts = name.split('.');
    // Java's packages share their first names with strangers.
    const top = /^(com|org|net|io|javax?)\./.test(name) ? parts.slice(0, 3).join('/') : (parts[0] ?? name);
    // A whole module that is not there is a dependency, unless the task asks for it.
    if (failure.includes(`No module named '${top}'`)) return hasWord(prompts, `${top}.py`);
    if (/Cannot find (module|package)/.test(failure)) return false;
    const places = built.installed_modules.includes(top) ? built.import_roots : undefined;
    const isHere = (path: string): boolean =>
      places?.some((root) => path.startsWith(posix.join('/', root, top, '/'))) ?? path.includes(`/${top}/`);
    return modules.some(isHere);
  };
}

/** Node's JUnit report says only that a script failed, so the script runs once more to show why. */
async function crashesOfScript(environment: Environment, limits: TestLimits): Promise<string> {
  const script = testScript(environment.task);
  const options = `NODE_OPTIONS='--require ${TOOLS}/node/print-crash.cjs'`;
  const command = `${options} ${script.command} >/dev/null; cat /tmp/crashes`;
  const { process } = await runTests(environment, { ...limits, ...script, changes: NO_CHANGES, command });
  return process.stdout;
}

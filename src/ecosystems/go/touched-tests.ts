import { posix } from 'node:path';
import { quote } from 'shlex';
import type { FixedProject } from '../measuring.js';
import { inRuns, MAX_SINGLE_TESTS } from '../touched-tests.js';

/** Something that a test file declares at its top level. */
interface Declaration {
  path: string;
  text: string;
  names: string[];
  /** For a method: its type. */
  receiver?: string;
}

const START = /^(?=(?:func|var|const|type|import)\b)/m;
const FUNCTION = /^func\s*(?:\((?:\w+\s+)?\*?(\w+)[^)]*\)\s*)?(\w+)/;
const RUNNABLE = /^(Test(?!Main$)|Fuzz|Example)(?![a-z])/;

/**
 * The arguments of a package's test program that run the tests which the fix touched, one entry a run.
 * A panic ends the program, so each test has a run of its own. New tests come first.
 */
export function touchedTests(folder: string, { paths, read, before, tests }: FixedProject): string[] {
  const files = paths.filter((path) => path.endsWith('_test.go') && posix.dirname(path) === folder);
  const all = files.flatMap((path) => declarationsOf(path, read(path)));
  const old = files.flatMap((path) => declarationsOf(path, before(path)));
  const edited = all.filter(({ text }) => !old.some((other) => other.text === text));
  const isNew = ({ names }: Declaration): boolean => !old.some((other) => other.names[0] === names[0]);
  const touched = new Set([...edited.filter(isNew), ...edited]);
  // A set's iterator also visits what is added on the way.
  for (const { names } of touched) {
    const helpers = names.filter((name) => !RUNNABLE.test(name) && name !== '_');
    for (const other of all) if (helpers.some((name) => mentions(other, name))) touched.add(other);
  }

  const data = tests.filter((path) => path.startsWith(posix.join(folder, 'testdata/')));
  const fuzzTargets = data.flatMap((path) => /testdata\/fuzz\/(\w+)\//.exec(path)?.[1] ?? []);
  const plain = [...touched].flatMap(({ receiver, names: [name = ''] }) =>
    !receiver && RUNNABLE.test(name) ? name : [],
  );
  const names = [...new Set([...fuzzTargets, ...plain])];
  const inSuites = [...new Set([...touched].flatMap((one) => inSuite(one, all) ?? []))];
  const runs = [...inRuns(names).map((some) => only(some)), ...inSuites.slice(0, MAX_SINGLE_TESTS)];
  // Any test may read the data.
  return data.length > fuzzTargets.length && files.length > 0 ? [...runs, ''] : runs;
}

function only(names: string[], below: string = ''): string {
  return `-test.run ${quote(`^(${names.join('|')})$${below}`)}`;
}

/** gocheck, testify and Ginkgo run many tests from one test function, and each selects them in its own way. */
function inSuite(
  { path, text, names: [name = ''], receiver }: Declaration,
  all: Declaration[],
): string | undefined {
  const startedBy = (word: string): string[] =>
    all
      .filter((one) => !one.receiver && mentions(one, word))
      .flatMap(({ names }) => names.filter((own) => RUNNABLE.test(own)));
  if (name === '_' && /\bDescribe\w*\(/.test(text)) {
    const canFocus = all.some((one) => one.text.includes('ginkgo/v2"'));
    const focus = canFocus ? ` -ginkgo.focus-file ${quote(`/${posix.basename(path)}$`)}` : '';
    return `${only(startedBy('RunSpecs'))} -ginkgo.seed 1${focus}`;
  }
  if (!receiver || !name.startsWith('Test')) return undefined;
  if (/^func\s*\([^)]*\)\s*\w+\(\w+ \*(\w+\.)?C\)/.test(text))
    return `${only(startedBy('TestingT'))} -check.f ${quote(`^${name}$`)}`;
  return only(startedBy(receiver), `/^${name}$`);
}

function mentions({ text }: Declaration, name: string): boolean {
  return new RegExp(String.raw`\b${name}\b`).test(text);
}

/** gofmt starts each declaration, and nothing else, at the margin. */
function declarationsOf(path: string, file: string): Declaration[] {
  const texts = file
    .replaceAll('\r', '')
    .replace(/^\/\/.*$/gm, '')
    .split(START)
    .slice(1);
  return texts.map((whole) => {
    const text = whole.trim();
    const [, receiver, name] = FUNCTION.exec(text) ?? [];
    if (name) return { path, text, names: [name], receiver };
    const declared = /^\w+\s*\(/.test(text) ? /(?<=^\t)\w+/gm : /(?<=^\w+\s+)\w+/g;
    return { path, text, names: text.startsWith('import') ? [] : (text.match(declared) ?? []) };
  });
}

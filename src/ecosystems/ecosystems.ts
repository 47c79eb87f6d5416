import { languageOf } from '../code/index.js';
import { cargo } from './cargo/cargo.js';
import { type Ecosystem, UNSUPPORTED } from './ecosystem.js';
import { go } from './go/go.js';
import { kernel } from './kernel/kernel.js';
import { maven } from './maven/maven.js';
import type { Measuring } from './measuring.js';
import { native } from './native/native.js';
import { node } from './node/node.js';
import { pytest, python } from './python/python.js';
import type { TestRunner } from './test-runner.js';

/** Where a project could belong to several, the first counts. */
export const ECOSYSTEMS: readonly Ecosystem[] = [native, python, go, maven, cargo, node, kernel];

export const RUNNERS: Record<string, TestRunner> = Object.fromEntries(
  ECOSYSTEMS.flatMap(({ runners }) => Object.entries(runners)),
);

/** The `measuring` part of each ecosystem that has one. */
export const MEASURINGS: readonly Measuring[] = ECOSYSTEMS.flatMap(({ measuring }) =>
  measuring === UNSUPPORTED ? [] : measuring,
);

/** The name of the ecosystem that a tree is, if it is one. Most go by their languages alone. */
export async function ecosystemOfTree(has: (path: string) => Promise<boolean>): Promise<string | undefined> {
  for (const { name, tree } of ECOSYSTEMS) {
    if (tree && (await Promise.all(tree.marks.map(has))).every(Boolean)) return name;
  }
  return undefined;
}

/** `ofTree` is what `ecosystemOfTree` gives for the file's tree. */
export function ecosystemOf(path: string, ofTree?: string): Ecosystem | undefined {
  const language = languageOf(path);
  const fitting = ECOSYSTEMS.filter(({ languages }) => language && languages.includes(language));
  return (
    fitting.find(({ name, tree }) => name === ofTree && tree?.owns(path)) ?? fitting.find(({ tree }) => !tree)
  );
}

/** How a source file is measured. Undefined if the audit cannot run it. */
export function measuringOf(path: string, ofTree?: string): Measuring | undefined {
  const measuring = ecosystemOf(path, ofTree)?.measuring;
  return measuring === UNSUPPORTED ? undefined : measuring;
}

/** The `measuring` part of the ecosystem that `ecosystemOfTree` named. */
export function measuringOfTree(ofTree: string | undefined): Measuring | undefined {
  const measuring = ECOSYSTEMS.find(({ name }) => name === ofTree)?.measuring;
  return measuring === UNSUPPORTED ? undefined : measuring;
}

/** Such as "C, C++ and Python". */
export function measuredLanguages(): string {
  const measured = ECOSYSTEMS.filter(({ measuring, tree }) => measuring !== UNSUPPORTED && !tree);
  const titles = measured.map(({ title }) => title);
  return new Intl.ListFormat('en-GB').format(titles);
}

/** The runner of a task that names none. CVE-Bench's tasks name none, and use pytest. */
export function runnerFor(testFiles: readonly string[]): TestRunner {
  const fits = ({ defaultFor }: TestRunner): boolean => testFiles.some((file) => defaultFor?.test(file));
  return Object.values(RUNNERS).find(fits) ?? pytest;
}

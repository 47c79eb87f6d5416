import { languageOf } from '../code/index.js';
import { cargo } from './cargo/cargo.js';
import { type Ecosystem, UNSUPPORTED } from './ecosystem.js';
import { go } from './go/go.js';
import { maven } from './maven/maven.js';
import type { Measuring } from './measuring.js';
import { native } from './native/native.js';
import { node } from './node/node.js';
import { pytest, python } from './python/python.js';
import type { TestRunner } from './test-runner.js';

/** Where a project could belong to several, the first counts. */
export const ECOSYSTEMS: readonly Ecosystem[] = [native, python, go, maven, cargo, node];

export const RUNNERS: Record<string, TestRunner> = Object.fromEntries(
  ECOSYSTEMS.flatMap(({ runners }) => Object.entries(runners)),
);

/** The `measuring` part of each ecosystem that has one. */
export const MEASURINGS: readonly Measuring[] = ECOSYSTEMS.flatMap(({ measuring }) =>
  measuring === UNSUPPORTED ? [] : measuring,
);

export function ecosystemOf(path: string): Ecosystem | undefined {
  const language = languageOf(path);
  return ECOSYSTEMS.find(({ languages }) => language && languages.includes(language));
}

/** How a source file is measured. Undefined if the audit cannot run it. */
export function measuringOf(path: string): Measuring | undefined {
  const measuring = ecosystemOf(path)?.measuring;
  return measuring === UNSUPPORTED ? undefined : measuring;
}

/** Such as "C, C++ and Python". */
export function measuredLanguages(): string {
  const titles = ECOSYSTEMS.filter(({ measuring }) => measuring !== UNSUPPORTED).map(({ title }) => title);
  return new Intl.ListFormat('en-GB').format(titles);
}

/** The runner of a task that names none. CVE-Bench's tasks name none, and use pytest. */
export function runnerFor(testFiles: readonly string[]): TestRunner {
  const fits = ({ defaultFor }: TestRunner): boolean => testFiles.some((file) => defaultFor?.test(file));
  return Object.values(RUNNERS).find(fits) ?? pytest;
}

import { createReadStream, existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { languageOf } from '../../code/index.js';
import { parseJson, readText, writeJson } from '../../host/index.js';
import { type Changes, isRegularFile, listTree } from '../patches/changes.js';
import { hasWord } from '../tasks/prompt-leaks.js';
import { type Environment, REPO } from './environment.js';
import { isEnvironment } from './task-layout.js';

/** A report shows what it is long before this. */
const HEAD_BYTES = 2 ** 20;

/** One test's result in each format. A part is enough, since a script may join parts into a report. */
const TEST_RESULT = [
  /^[ \t]*(<.*)?<testcase\s[^<]*\bname\s*=/m,
  /"nodeid"\s*:\s*"/,
  /^\{.*"Action"\s*:\s*"(run|pass)"/m,
  /^[ \t]*(not )?ok( \d+| - )/m,
];
/** These may write or describe a report, and are none. */
const SCRIPT_OR_PROSE = /\.(sh|bash|bats|t|awk|cmake|mk|xslt?|tmpl|j2|md|rst|adoc|html?)$|(^|\/)Makefile$/i;
const TEST_DATA = /^(test|spec)\/|(^|\/)(tests|__tests__|testdata|src\/test)\//;
const OUTPUT_FOLDER = /(^|\/)(target|build|out|([\w.]+[-_])?(reports|results))\//;

/** Whether a file holds results of tests, which a task's script could deliver as a run's report. */
function isReport(path: string, content: Buffer): boolean {
  if (!mayBeReport(path)) return false;
  const text = content.toString();
  const isProgram = text.startsWith('#!') && !basename(path).includes('.');
  return !isProgram && TEST_RESULT.some((result) => result.test(text));
}

function mayBeReport(path: string): boolean {
  return languageOf(path) === undefined && !SCRIPT_OR_PROSE.test(path);
}

/** The reports that a sandbox would hold before any test has run, with paths from the task's root. */
export async function staleReports(environment: Environment, changes: Changes): Promise<string[]> {
  const brought = [...changes].filter(([path, entry]) => entry && isReport(path, entry.content));
  const paths = [...(await leftReports(environment)), ...brought.map(([path]) => `${REPO}/${path}`)];
  const { scripts, runner } = environment.task;
  const commands = `${scripts.tests}\n${runner.command}`;
  return paths.filter((path) => !isTestData(path, commands));
}

/** A project that reads reports keeps samples beside its tests. The commands that run the tests name none. */
function isTestData(path: string, commands: string): boolean {
  const named = hasWord(commands, basename(path)) || commands.includes(`${basename(dirname(path))}/*.xml`);
  return TEST_DATA.test(path) && !OUTPUT_FOLDER.test(path) && !named;
}

/** Those that set-up left. The tree is searched once, and the list is kept beside it. */
async function leftReports({ dir, tree, extras }: Environment): Promise<string[]> {
  const list = join(dir, 'left-reports.json');
  if (existsSync(list)) return parseJson(z.array(z.string()), await readText(list), list);
  const found: string[] = [];
  for (const root of [tree, extras].filter(existsSync)) {
    for (const path of await listTree(root, (folder) => !isEnvironment(folder))) {
      if (!mayBeReport(path) || !(await isRegularFile(root, path))) continue;
      const head = await buffer(createReadStream(join(root, path), { end: HEAD_BYTES }));
      if (!head.includes(0) && isReport(path, head)) found.push(path);
    }
  }
  await writeJson(list, found);
  return found;
}

import { posix } from 'node:path';
import { quote } from 'shlex';
import { pathRole } from '../../code/index.js';
import type { FixedProject } from '../../ecosystems/index.js';
import { readAsset } from '../../host/index.js';
import { hasEntry } from '../source/file-roles.js';
import type { FunctionCall } from './function-calls.js';

/** The folder of the tree that holds what a search adds to a plan. */
export const OWN_FOLDER = '.witness';
export const BUILD_SCRIPT = `${OWN_FOLDER}/build.sh`;
export const LINK_SCRIPT = `${OWN_FOLDER}/link-target.sh`;

export type Tree = Pick<FixedProject, 'paths' | 'read'>;

/** A fuzz target that the project's build does not make: its own, or one written from a public header. */
export type Target = { program: string } & (
  | { type: 'own'; source: string }
  | { type: 'written'; header: string; calls: FunctionCall[] }
);

const MAX_OWN_TARGETS = 4;
const MAX_HEADERS = 3;
const MAX_SPARE_SOURCES = 40;
const NATIVE_SOURCE = /\.(c|cc|cpp|cxx)$/;
const DEFINES_TARGET = /\bLLVMFuzzerTestOneInput\s*\([^;{]*\)\s*\{/;
const PRIVATE = /(^|[/_.-])(internal|private|priv|impl|int|local|config|deprecated|legacy|contrib)[/_.-]/i;

/** Plans that differ only in their files share one configured tree, so the command is the same for all. */
export function withTargets(build: string = ':'): string {
  return `(${build}) && if [ -f ${BUILD_SCRIPT} ]; then sh ${BUILD_SCRIPT}; fi`;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z]{3,}/g) ?? [];

/** The project's fuzz targets, those first whose names have most in common with the changed code. */
export function ownTargets({ paths, read }: Tree, hints: string[]): Target[] {
  const hinted = new Set(hints.flatMap(wordsOf));
  const shared = (path: string): number =>
    wordsOf(posix.basename(path)).filter((word) => hinted.has(word)).length;
  return paths
    .filter((path) => NATIVE_SOURCE.test(path) && /fuzz/i.test(path) && DEFINES_TARGET.test(read(path)))
    .sort((a, b) => shared(b) - shared(a))
    .slice(0, MAX_OWN_TARGETS)
    .map((source, at) => ({ type: 'own', source, program: `${OWN_FOLDER}/own-${at + 1}` }));
}

/** The text of the file that is named after a program and has a `main`. Empty if there is none. */
export function mainSourceOf({ paths, read }: Tree, program: string): string {
  const namesakes = paths.filter(
    (path) => NATIVE_SOURCE.test(path) && posix.parse(path).name === posix.basename(program),
  );
  return namesakes.map(read).find(hasEntry) ?? '';
}

/** The headers that most likely declare the way in to the changed files. */
export function publicHeaders({ paths, read }: Tree, changed: string[], project: string): string[] {
  const stemOf = (path: string): string => posix.parse(path).name.toLowerCase().replace(/^lib/, '');
  const declared = changed.flatMap((path) => read(path).match(/(?<=^\w[^\n(;]*\b|^)\w+(?=\s*\()/gm) ?? []);
  const scoreOf = (header: string): number => {
    const words = new Set(read(header).match(/\w+(?=\)?\s*\()/g));
    const declares = declared.some((name) => words.has(name) && name.length > 6);
    const isMain = stemOf(header) === stemOf(project);
    return 4 * Number(isMain) + 2 * Number(declares) + Number(/(^|\/)include\//.test(header));
  };
  return paths
    .filter((path) => path.endsWith('.h') && !/["\\\s]/.test(path))
    .filter((path) => pathRole(path) === 'source' && !PRIVATE.test(path))
    .map((path) => ({ path, score: scoreOf(path) }))
    .filter(({ score }) => score >= 2)
    .sort((a, b) => b.score - a.score || a.path.length - b.path.length)
    .slice(0, MAX_HEADERS)
    .map(({ path }) => path);
}

/** Has the lines that a written target has before its own code. */
export function headerProbe(header: string): string {
  const [includes = ''] = readAsset('audit/target.c').split('{{header}}"');
  return `${includes}../${header}"\n`;
}

function writtenSource(header: string, calls: FunctionCall[]): string {
  const fields: Record<string, string> = {
    header: `../${header}`,
    calls: calls.map(({ body }, at) => `  case ${at}: ${body} break;`).join('\n'),
    writes: calls.map(({ writes }) => Number(writes)).join(', '),
  };
  return readAsset('audit/target.c').replace(/\{\{(\w+)\}\}/g, (_, name: string) => fields[name] ?? '');
}

/** The files of a plan whose build also links these targets. */
export function targetFiles(targets: Target[], tree: Tree, changed: string[]): Record<string, string> {
  const files: Record<string, string> = {
    [LINK_SCRIPT]: readAsset('ecosystems/native/search/link-target.sh'),
  };
  const commands = targets.map((target) => {
    const source = target.type === 'own' ? target.source : `${target.program}.c`;
    if (target.type === 'written') files[source] = writtenSource(target.header, target.calls);
    const words = [target.program, source, ...sourcesBeside([source, ...changed], tree)];
    return `sh ${LINK_SCRIPT} ${words.map(quote).join(' ')}\n`;
  });
  return { ...files, [BUILD_SCRIPT]: commands.join('') };
}

function sourcesBeside(files: string[], { paths, read }: Tree): string[] {
  const folders = new Set(files.map((path) => posix.dirname(path)));
  return paths
    .filter((path) => NATIVE_SOURCE.test(path) && folders.has(posix.dirname(path)) && !hasEntry(read(path)))
    .sort((a, b) => Number(files.includes(b)) - Number(files.includes(a)))
    .slice(0, MAX_SPARE_SOURCES);
}

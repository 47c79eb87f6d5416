import { posix } from 'node:path';
import { isLinked, languageOf, pathRole, type RoleOf } from '../../code/index.js';
import { measuredLanguages, measuringOf } from '../../ecosystems/index.js';
import type { ChangedFile } from '../model/binding.js';

/** What says which dependencies a project has. */
const MANIFEST = /^(go\.(mod|sum|work)|pom\.xml|Cargo\.(toml|lock)|.+\.(gradle(\.kts)?|sbt))$/;
const BUILD_FILE =
  /^((GNU)?[Mm]akefile(\..+)?|CMakeLists\.txt|configure(\.(ac|in))?|meson\.build|package\.json|pyproject\.toml|setup\.(py|cfg)|build\.sh|.+\.(mk|am|cmake|m4))$/;
/** Text that ends up in the program, though it has no language of its own. */
const INCLUDED_TEXT = /\.(inc|def|inl|tcc|tbl|[yl]|[sS]|asm|re|rl|(h|c|hpp)\.(in|cmake))$/;
const DRIVER_NAME =
  /(^|[-_])(driver|harness|poc\d*|repro(duce|ducer)?|regress(ions?)?|fuzz(er|ing)?|check|witness)([-_.]|$)/i;
const SCRIPT_DRIVER_NAME = /^(poc\d*|repro(duce|ducer)?|regress(ions?)?)[-_.]/i;
const KUNIT_SUITE = /^kunit_test_suites?\(/m;
const KUNIT_NAME = /(kunit|test)[^/]*\.c$/;
const SOURCE_FOLDER = /(^|\/)(src|lib|source)\//;
const ENTRY = /\b(main|LLVMFuzzerTestOneInput)\s*\(/;
const TEST_CODE =
  /\b(def test|class Test|(describe|it|test)\s*\(|assert|TEST\w*\s*\(|LLVMFuzzerTestOneInput)/;

export function hasEntry(text: string): boolean {
  return ENTRY.test(text);
}

export function inTestFolder(path: string, roleOf: RoleOf = pathRole): boolean {
  return roleOf(`${posix.dirname(path)}/any.c`) === 'test';
}

/** Only its own name says that the file is a test: neither its folder nor its text does. */
export function mayBeProduction(path: string, text: string): boolean {
  const testProgram = pathRole(path) === 'test' && isLinked(path) && hasEntry(text);
  return !inTestFolder(path) && !TEST_CODE.test(text) && !testProgram;
}

export function isUnder(path: string, roots: string[]): boolean {
  return roots.some((root) => path === root || path.startsWith(`${root.replace(/\/$/, '')}/`));
}

/** Code that calls the project and is no part of it. `text` is read only where the name leaves a doubt. */
export function isDriverCode(path: string, text: () => string, roleOf: RoleOf = pathRole): boolean {
  if (languageOf(path) && roleOf(path) === 'test') return true;
  const name = posix.basename(path);
  if (isLinked(path)) return DRIVER_NAME.test(name) && hasEntry(text());
  return SCRIPT_DRIVER_NAME.test(name) && !SOURCE_FOLDER.test(path);
}

/** The part that a changed file plays in an experiment, from its role in the project and its text. */
export function partOf(
  { path, status }: Omit<ChangedFile, 'role'>,
  text: string,
  testPaths: string[],
  roleOf: RoleOf,
): ChangedFile['role'] {
  // The folders of tests hold their build files and inputs too.
  if (isUnder(path, testPaths) || inTestFolder(path, roleOf)) return 'test';
  if (INCLUDED_TEXT.test(path) || roleOf(path) === 'template') return 'code';
  // A page that the fix adds is more likely the input of a test.
  if (roleOf(path) === 'page' && status === 'modified') return 'code';
  if ([BUILD_FILE, MANIFEST].some((name) => name.test(posix.basename(path)))) return 'build';
  if (KUNIT_SUITE.test(text) && KUNIT_NAME.test(path)) return 'test';
  if (languageOf(path) === undefined || isDriverCode(path, () => text, roleOf)) return 'test';
  return status === 'added' && hasEntry(text) ? 'test' : 'code';
}

const KERNEL_HEADER =
  /^\s*#\s*include\s*[<"](linux\/(module|kernel|init|slab|skbuff|uaccess)|sys\/systm|ntddk|wdm|xen\/lib)\.h[>"]/m;

export function isKernelCode(path: string, text: string, kernelTree: boolean): boolean {
  return (kernelTree && !/^(tools|scripts)\//.test(path)) || KERNEL_HEADER.test(text);
}

/** Why no experiment in a sandbox can run this file, if none can. */
export function barrierOfFile(
  path: string,
  text: string,
  { kernelTree, ofTree }: { kernelTree: boolean; ofTree?: string },
): string | undefined {
  if (measuringOf(path, ofTree)?.guest) return undefined;
  if (!measuringOf(path)) {
    return `instrumentation for ${languageOf(path) ?? 'this kind of file'}: ${measuredLanguages()} are measured`;
  }
  return isKernelCode(path, text, kernelTree)
    ? 'a kernel or a virtual machine to run it in: this is kernel code, and only a Linux tree has a guest'
    : undefined;
}

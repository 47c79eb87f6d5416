import { posix } from 'node:path';
import { fileKind, languageOf } from '../../code/index.js';
import type { ChangedFile } from '../model/binding.js';

const BUILD_FILE =
  /^((GNU)?[Mm]akefile(\..+)?|CMakeLists\.txt|configure(\.(ac|in))?|meson\.build|package\.json|pyproject\.toml|setup\.(py|cfg)|build\.sh|.+\.(mk|am|cmake|m4))$/;
/** Text that ends up in the program, though it has no language of its own. */
const INCLUDED_TEXT = /\.(inc|def|inl|tcc|tbl|[yl]|[sS]|asm|re|rl|(h|c|hpp)\.(in|cmake))$/;
const DRIVER_NAME = /(^|[-_])(driver|harness|poc|repro\w*|regress\w*|fuzz\w*|check|witness)([-_.]|$)/i;
const HAS_ENTRY = /\b(main|LLVMFuzzerTestOneInput)\s*\(/;

export function isUnder(path: string, roots: string[]): boolean {
  return roots.some((root) => path === root || path.startsWith(`${root.replace(/\/$/, '')}/`));
}

/** Code that calls the project and is no part of it. `text` is read only where the name leaves a doubt. */
export function isDriverCode(path: string, text: () => string): boolean {
  if (fileKind(path) === 'test') return true;
  if (!DRIVER_NAME.test(posix.basename(path))) return false;
  const compiled = ['c', 'cpp'].includes(languageOf(path) ?? '');
  return compiled ? HAS_ENTRY.test(text()) : /^(poc|repro|regress)/i.test(posix.basename(path));
}

export function roleOf(
  { path, status }: Omit<ChangedFile, 'role'>,
  text: string,
  testPaths: string[],
): ChangedFile['role'] {
  // The folders of tests hold their build files and inputs too.
  if (isUnder(path, testPaths) || fileKind(`${posix.dirname(path)}/any.c`) === 'test') return 'test';
  if (INCLUDED_TEXT.test(path)) return 'code';
  if (BUILD_FILE.test(posix.basename(path))) return 'build';
  if (languageOf(path) === undefined || isDriverCode(path, () => text)) return 'test';
  return status === 'added' && HAS_ENTRY.test(text) ? 'test' : 'code';
}

const MEASURED_LANGUAGES = ['c', 'cpp', 'python', 'javascript'];
const KERNEL_HEADER =
  /^\s*#\s*include\s*[<"](linux\/(module|kernel|init|slab|skbuff|uaccess)|sys\/systm|ntddk|wdm|xen\/lib)\.h[>"]/m;

/** Why no experiment in a sandbox can run this file, if none can. */
export function barrierOfFile(path: string, text: string, kernelTree: boolean): string | undefined {
  const language = languageOf(path);
  if (!MEASURED_LANGUAGES.includes(language ?? '')) {
    return `instrumentation for ${language ?? 'this kind of file'}: C, C++, Python and JavaScript are measured`;
  }
  const inKernel = (kernelTree && !/^(tools|scripts)\//.test(path)) || KERNEL_HEADER.test(text);
  return inKernel
    ? 'a kernel or a virtual machine, which the sandbox does not give: this is kernel code'
    : undefined;
}

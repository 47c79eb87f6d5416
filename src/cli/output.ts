import { errorMessage } from '../errors/index.js';
import { printable } from '../host/printable.js';

export const EXIT = { done: 0, checkFailed: 1, badInput: 2, incomplete: 2 } as const;

export interface JsonFlag {
  json?: boolean;
}

/** A command's result: one JSON document with `--json`, else text that cannot drive the terminal. */
export function printResult<Result>(flags: JsonFlag, result: Result, text: (result: Result) => string): void {
  process.stdout.write(`${flags.json ? JSON.stringify(result, null, 2) : printable(text(result))}\n`);
}

/** Progress and warnings, which stay out of stdout. */
export function printNote(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

const FILE_IN_THE_WAY = 'a file is in the way, where a folder is needed';
const PATH_CAUSES: Record<string, string> = {
  'mkdir EEXIST': FILE_IN_THE_WAY,
  'mkdir ENOTDIR': FILE_IN_THE_WAY,
  'open ENOTDIR': FILE_IN_THE_WAY,
  'open EISDIR': 'this is a folder, not a file',
  'rename EISDIR': 'this is a folder, not a file',
};

/** The system's own words for a wrong output path name a temporary file, or no cause. */
function failureMessage(error: unknown): string {
  const { syscall, code, path, dest = path } = Object(error) as Record<string, string | undefined>;
  const cause = PATH_CAUSES[`${syscall} ${code}`];
  return cause ? `${dest}: ${cause}` : errorMessage(error);
}

export function printFailure(error: unknown, { json, shown }: { json: boolean; shown: boolean }): void {
  if (!shown) printNote(`vulntrial: ${failureMessage(error)}`);
  if (process.env.VULNTRIAL_DEBUG) console.error(error);
  if (json) printResult({ json }, { error: failureMessage(error) }, String);
}

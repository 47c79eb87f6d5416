import { errorMessage } from '../errors/index.js';
import { printable } from '../host/printable.js';

export const EXIT = { done: 0, checkFailed: 1, badInput: 2, incomplete: 2 } as const;

export interface JsonFlag {
  json?: boolean;
}

/** A command's result: one JSON document with `--json`, else text that cannot drive the terminal. */
export function printResult(flags: JsonFlag, document: unknown, text: () => string): void {
  process.stdout.write(`${flags.json ? JSON.stringify(document, null, 2) : printable(text())}\n`);
}

/** Progress and warnings, which stay out of stdout. */
export function printNote(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function printFailure(error: unknown, { json, shown }: { json: boolean; shown: boolean }): void {
  if (!shown) printNote(`vulntrial: ${errorMessage(error)}`);
  if (process.env.VULNTRIAL_DEBUG) console.error(error);
  if (json) printResult({ json }, { error: errorMessage(error) }, String);
}

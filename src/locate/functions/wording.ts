import type { Chapter, TrialView } from '../../document/index.js';
import { asksForFunctions } from './protocol.js';

/** Functions are scored by the code that scores files, so its output is put in their terms at the end. */
const TERMS: [file: string, func: string][] = [
  ['File F1', 'Function F1'],
  ['largest source files', 'largest functions'],
  ['labelled file', 'labelled function'],
  ['first file submitted', 'first function submitted'],
  ['the files that an audit', 'the functions that an audit'],
  ['Wrong files', 'Wrong functions'],
  ['wrong files', 'wrong functions'],
  ['no file after', 'no function after'],
  ['Submitted files', 'Submitted functions'],
  ['Files reported', 'Functions reported'],
  ['named files', 'named functions'],
];
const WHOLE_TERMS = new Map([
  ['file-f1', 'function-f1'],
  ['File', 'Function'],
]);

/** A text, or plain data such as a summary or a page's blocks, in the terms of its protocol. */
export function inTermsOf<Value>(protocol: unknown, value: Value): Value {
  return asksForFunctions(protocol) ? (reworded(value) as Value) : value;
}

function reworded(value: unknown): unknown {
  if (typeof value === 'string') {
    const whole = WHOLE_TERMS.get(value);
    if (whole !== undefined) return whole;
    return TERMS.reduce((text, [file, func]) => text.replaceAll(file, func), value);
  }
  if (Array.isArray(value)) return value.map(reworded);
  if (value === null || typeof value !== 'object' || Object.getPrototypeOf(value) !== Object.prototype)
    return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [rewordedKey(key), reworded(inner)]));
}

function rewordedKey(key: string): string {
  return key.replace('file_f1', 'function_f1').replace('wrong_files', 'wrong_functions');
}

export function chapterInTermsOf(protocol: string, chapter: Chapter): Chapter {
  const pages = chapter.pages.map((page) => ({ ...page, blocks: () => inTermsOf(protocol, page.blocks()) }));
  return { ...chapter, pages };
}

/** Only what the harness says of a trial is reworded. Its trace stays as it was. */
export function viewInTermsOf<Result>(protocol: string, view: TrialView<Result>): TrialView<Result> {
  return {
    ...view,
    verdict: (result) => inTermsOf(protocol, view.verdict(result)),
    columns: inTermsOf(protocol, view.columns),
    describe: async (...trial) => inTermsOf(protocol, await view.describe(...trial)),
  };
}

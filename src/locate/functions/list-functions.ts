import { type CodeFunction, findFunctions, type Language, languageOf } from '../../code/index.js';
import { groupBy } from '../../stats/index.js';
import { withoutTestFunctions } from './test-functions.js';

const LANGUAGES: readonly Language[] = [
  'go',
  'java',
  'javascript',
  'typescript',
  'python',
  'rust',
  'c',
  'cpp',
];
export const LANGUAGE_NAMES = 'Go, Java, JavaScript, TypeScript, Python, Rust, C or C++';

/** A Python stub that only states one signature of the function below it. */
const OVERLOAD_STUB = /^@(\w+\.)?overload\b/;
const ASSIGNED_TO = /([\w$]+)['"]?\s*[=:]\s*$/;
const LONGEST_ASSIGNMENT = 100;

export interface ListedFunction extends CodeFunction {
  /** `path::Owner.name`, and `@line` after it where the file has several of that name. */
  id: string;
  /** The other name of a function that is assigned, as `send` in `exports.send = function write() {}`. */
  alias?: string;
  /** The names of the functions around it. */
  enclosing: string[];
  /** Its characters, without those of the named functions inside it. */
  ownSize: number;
  isTest: boolean;
}

export function hasFunctions(path: string): boolean {
  return LANGUAGES.some((language) => language === languageOf(path));
}

export function functionId(path: string, name: string): string {
  return `${path}::${name}`;
}

/** A byte order mark and the kind of line end change no function. */
export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

/** The named functions of a file in source order, each before those inside it. `text` is a `plainText`. */
export async function listFunctions(path: string, text: string): Promise<ListedFunction[]> {
  if (!hasFunctions(path)) return [];
  const found = (await findFunctions(path, text)).filter((code) => !OVERLOAD_STUB.test(code.text));
  const product = new Set(await withoutTestFunctions(path, text, found));
  const namesakes = groupBy(found, ({ qualifiedName }) => qualifiedName);
  const listed: ListedFunction[] = [];
  const enclosing: ListedFunction[] = [];
  for (const code of found) {
    const { qualifiedName, startLine, startOffset } = code;
    const isUnique = namesakes.get(qualifiedName)?.length === 1;
    const lead = text.slice(Math.max(0, startOffset - LONGEST_ASSIGNMENT), startOffset);
    while ((enclosing.at(-1)?.endOffset ?? Infinity) <= startOffset) enclosing.pop();
    const entry = {
      ...code,
      enclosing: enclosing.map(({ name }) => name),
      id: functionId(path, isUnique ? qualifiedName : `${qualifiedName}@${startLine}`),
      alias: lead.slice(lead.lastIndexOf('\n') + 1).match(ASSIGNED_TO)?.[1],
      ownSize: code.text.length,
      isTest: !product.has(code),
    };
    const outer = enclosing.at(-1);
    if (outer) outer.ownSize -= code.text.length;
    enclosing.push(entry);
    listed.push(entry);
  }
  return listed;
}

/** The innermost function that holds the line. */
export function functionAt(functions: readonly ListedFunction[], line: number): ListedFunction | undefined {
  return functions.findLast(({ startLine, endLine }) => startLine <= line && line <= endLine);
}

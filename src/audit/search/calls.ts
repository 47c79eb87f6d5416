import { posix } from 'node:path';
import { quote, split } from 'shlex';
import { TREE } from '../../ecosystems/index.js';

/** Stand in a call's arguments for the input's path, and for a file that the program may write. */
export const INPUT = '{input}';
const OUTPUT = '{output}';

/** A way to give an input to a program. With no INPUT among its arguments, the program reads standard input. */
export interface Call {
  /** Relative to the tree's root, as `folder` is. */
  program: string;
  args: string[];
  folder?: string;
}

const MAX_OPTIONS = 48;
const OPTION = /(?<=^|[\s[|,(])--?[A-Za-z][\w-]*/gm;
const ONLY_INFORMS = /^--?(h|help|usage|version|license)$/;
/** `--level=N` takes its value in the same word. */
const takesJoinedValue = (usage: string, option: string): boolean => usage.includes(`${option}=`);

/** The options that a usage text names. One that takes its value after `=` ends with that sign. */
export function optionsIn(usage: string): string[] {
  return [...new Set(usage.match(OPTION))]
    .filter((option) => !ONLY_INFORMS.test(option))
    .map((option) => (takesJoinedValue(usage, option) ? `${option}=` : option))
    .slice(0, MAX_OPTIONS);
}

/** A row of a table of long options, such as `{"level", required_argument, 0, 'l'}` or `{OPT_LEVEL, "level", 1}`. */
const TABLE_ROW = /\{\s*(?:[\w']+\s*,\s*)?"([a-z][\w-]+)"\s*,/g;
const OPTION_TABLE = /\b\w*opt\w*\s+\w+\s*\[\w*\]\s*=\s*\{([^;]*)/gi;
const OPTION_LITERAL = /(?<=")--?[A-Za-z][\w-]*=?(?=")/g;
const GETOPT_LETTERS = /getopt\w*\s*\([^";]*"([\w:+]+)"/g;

/** The options that a program's source names, as a usage text. Its help often leaves some out. */
export function usageInSource(source: string): string {
  const groupsOf = (text: string, pattern: RegExp): string[] =>
    [...text.matchAll(pattern)].map(([, group = '']) => group);
  const long = groupsOf(source, OPTION_TABLE).flatMap((table) => groupsOf(table, TABLE_ROW));
  const short = groupsOf(source, GETOPT_LETTERS).flatMap((letters) => letters.match(/[a-z]/gi) ?? []);
  return [
    ...long.map((name) => `--${name}`),
    ...short.map((letter) => `-${letter}`),
    ...(source.match(OPTION_LITERAL) ?? []),
  ].join(' ');
}

function withValue(option: string, value: string): string[] {
  return option.endsWith('=') ? [option + value] : [option, value];
}

/** The usual ways to name an input, simplest first. */
export function guessCalls(program: string, options: string[]): Call[] {
  const plain = [[INPUT], [], ['-'], [INPUT, OUTPUT], [INPUT, '-o', OUTPUT]];
  return [...plain, ...options.map((option) => withValue(option, INPUT))].map((args) => ({ program, args }));
}

/** The call with one more option: by itself, with a small number, or with a file to write. */
export function withOneMoreOption(call: Call, options: string[]): Call[] {
  return options
    .filter((option) => !call.args.includes(option))
    .flatMap((option) => [
      ...(option.endsWith('=') ? [] : [[option]]),
      withValue(option, '1'),
      withValue(option, OUTPUT),
    ])
    .map((words) => ({ ...call, args: [...words, ...call.args] }));
}

export function readsStandardInput({ args }: Call): boolean {
  return !args.some((arg) => arg.includes(INPUT));
}

export function argumentsFor({ args }: Call, input: string, output: string): string[] {
  return args.map((arg) => arg.replaceAll(INPUT, () => input).replaceAll(OUTPUT, () => output));
}

/** The call as a shell command at the tree's root. `input` is a path in the tree. */
export function commandFor(call: Call, input: string): string {
  const folder = call.folder ?? '.';
  const from = (path: string): string => posix.relative(posix.join(TREE, folder), posix.join(TREE, path));
  const args = argumentsFor(call, from(input), from(posix.join(posix.dirname(input), 'output')));
  const words = [`./${from(call.program)}`, ...args].map(quote).join(' ');
  const command = `${words} <${readsStandardInput(call) ? quote(from(input)) : '/dev/null'}`;
  return folder === '.' ? command : `(cd ${quote(folder)} && ${command})`;
}

const SHELL_SYNTAX = /[|&;<>$`*?()\n\t]/;
const FROM_INPUT = /\s*<\s*\{input\}\s*$/;

/** The call that a command such as `./show -v {input}` makes. Undefined if it takes a shell to run it. */
export function parseCall(command: string): Call | undefined {
  const plain = command.replace(FROM_INPUT, '');
  if (!command.includes(INPUT) || SHELL_SYNTAX.test(plain)) return undefined;
  try {
    const [program = '', ...args] = split(plain);
    return { program: posix.normalize(program), args };
  } catch {
    return undefined;
  }
}

import { posix } from 'node:path';
import { quote } from 'shlex';
import { LIST_PROGRAMS, TREE } from '../../ecosystems/index.js';
import type { RunOptions } from './measure-run.js';

/** One start of a program that the build made. */
export interface ProgramCall {
  /** Absolute in the sandbox, as `program` is. */
  folder: string;
  program: string;
  args: string[];
}

const CALLS = '/tmp/.calls';

/** Each program gives its place to a script that notes the call. A run's changes to the tree are not kept. */
const INTERPOSE = `${LIST_PROGRAMS} | while IFS= read -r program; do
mv "$program" "$program.real" && cat >"$program" <<'END' && chmod +x "$program"
#!/bin/sh
self=$(readlink -f "$0")
printf '%s\\0' "$(($# + 2))" "$PWD" "$self" "$@" >>${CALLS}
exec "$self.real" "$@"
END
done`;

/** A run of `command` that collects how it starts the project's programs, for `parseCalls`. */
export function notingCalls(command: string): RunOptions {
  // Nobody reads this run's reports, and naming their frames can take longer than the tests.
  const quiet = 'export UBSAN_OPTIONS=symbolize=0 ASAN_OPTIONS=symbolize=0:detect_leaks=0';
  return { command: `${INTERPOSE}\n${quiet}\n${command}`, traced: false, collect: `cat ${CALLS}` };
}

export function parseCalls(text: string): ProgramCall[] {
  const words = text.split('\0');
  const calls: ProgramCall[] = [];
  for (let at = 0; /^[1-9]\d*$/.test(words[at] ?? ''); at += Number(words[at]) + 1) {
    const [folder, program, ...args] = words.slice(at + 1, at + 1 + Number(words[at]));
    if (folder && program) calls.push({ folder, program, args });
  }
  return calls;
}

/** Whether an argument, or the value of one such as `--in=FILE`, is this file of the tree. */
export function namesFile({ folder, args }: ProgramCall, path: string): boolean {
  return args.some((arg) => posix.resolve(folder, arg.replace(/^-[\w-]+=/, '')) === posix.join(TREE, path));
}

/** The call as a command at the tree's root. Paths in the tree are relative, so that it serves in any checkout. */
export function commandOf({ folder, program, args }: ProgramCall): string {
  const local = (word: string): string => {
    const [, option = '', path = ''] = /^(-[\w-]+=)?(.*)$/s.exec(word) ?? [];
    return path.startsWith(`${TREE}/`) ? `${option}./${posix.relative(folder, path)}` : word;
  };
  const words = [program, ...args].map((word) => quote(local(word)));
  return `cd ${quote(`./${posix.relative(TREE, folder)}`)} && ${words.join(' ')}`;
}

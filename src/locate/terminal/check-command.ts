import { type Command, forEachChild, parse, type SyntaxNode, type Word } from 'unbash';
import { PROGRAMS } from './allowed-programs.js';

const FIND_LAUNCHERS = ['-exec', '-execdir', '-ok', '-okdir'];
/** Options of GNU xargs whose value is the next word. */
const XARGS_VALUE_OPTION =
  /^(-[0oprtx]*[adEILnPs]|--(arg-file|delimiter|max-(args|procs|chars)|process-slot-var))$/;

/**
 * Why a command line is refused, or nothing if every program that it names is allowed. This keeps
 * agents to the benchmark's tools; what protects the tree is its read-only mount.
 */
export function checkCommand(line: string): string | undefined {
  const ahead: SyntaxNode[] = [parse(line)];
  for (let node = ahead.shift(); node !== undefined; node = ahead.shift()) {
    const refusal = checkNode(node);
    if (refusal) return refusal;
    forEachChild(node, (child) => ahead.push(child));
  }
  return undefined;
}

function checkNode(node: SyntaxNode): string | undefined {
  if (node.type === 'Script' && node.errors?.[0]) return `syntax error: ${node.errors[0].message}`;
  if (node.type === 'Function' || node.type === 'Coproc') return 'functions and coprocesses are not allowed';
  return node.type === 'Command' ? checkProgram(wordsOf(node)) : undefined;
}

function wordsOf({ name, args }: Command): string[] {
  const isWord = (argument: { type: string }): argument is Word => argument.type === 'Word';
  return name
    ? [name.value, ...args.map((argument) => (isWord(argument) ? argument.value : argument.text))]
    : [];
}

function checkProgram([name, ...args]: string[]): string | undefined {
  if (name === undefined) return undefined;
  const program = name.replace(/^(\/usr)?\/bin\//, '');
  if (!PROGRAMS.includes(program)) return `${name} is not allowed. Allowed: ${PROGRAMS.join(' ')}`;
  if (program === 'xargs') {
    let start = 0;
    while (args[start]?.startsWith('-')) start += XARGS_VALUE_OPTION.test(args[start] ?? '') ? 2 : 1;
    return checkProgram(args.slice(start));
  }
  if (program !== 'find') return undefined;
  return args
    .map((argument, index) =>
      FIND_LAUNCHERS.includes(argument) ? checkProgram(args.slice(index + 1, index + 2)) : undefined,
    )
    .find(Boolean);
}

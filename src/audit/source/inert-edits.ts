import type { Statement } from './statements.js';

const LOG_WORD =
  /^((debug|dbg|trace|sys|d)?logf?|logg(er|ing)|debug|dbg|trace|[vfde]?printf?|f?puts|perror|fflush|console)$/;
/** Names that say the call may also leave the function, or act on something. */
const ACTING_WORD =
  /^(check|assert|return|ret|goto|fail|fatal|die|abort|exit|panic|lock|unlock|free|close|open|and|or|if)$/;
const VERBOSITY = /verb|debug|dbg|trace|quiet|getenv|(^|_)log/i;
const SIDE_EFFECT = /^([-+*/%&|^:]|<<|>>)?=$|^(\+\+|--)$/;
const STRING = /^[a-zA-Z]{0,2}["'`]/;
export const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

export function isLogging({ type, tokens }: Statement): boolean {
  if (/^(std :: )?c(out|err|log) <</.test(tokens.join(' ')))
    return !tokens.some((token) => SIDE_EFFECT.test(token));
  const open = tokens.indexOf('(');
  const callee = tokens.slice(0, Math.max(0, open));
  if (type !== 'simple' || open < 1 || tokens.at(-1) !== ')') return false;
  if (!callee.every((token, at) => (at % 2 === 0 ? IDENTIFIER.test(token) : /^(\.|::|->)$/.test(token))))
    return false;
  const words = callee
    .join('_')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);
  const args = tokens.slice(open);
  // In Python, `file=` and `end=` are keywords of the call.
  const assigns = args.some(
    (token, at) => SIDE_EFFECT.test(token) && !/^(file|end|flush|sep)$/.test(args[at - 1] ?? ''),
  );
  return (
    words.some((word) => LOG_WORD.test(word)) &&
    !words.some((word) => ACTING_WORD.test(word)) &&
    (words.length === 1 || args.some((token) => STRING.test(token))) &&
    !assigns
  );
}

/** Whether the logging that went can have been a fault: it printed a value that the new logging does not, or not so. */
export function loggingWasHarmless(removed: Statement, added: Statement[]): boolean {
  const old = printedValues(removed);
  const hasLiteral = removed.tokens.some((token) => STRING.test(token));
  return old.length === 0 || (hasLiteral && added.some((now) => isSubsequence(old, printedValues(now))));
}

/** The conversions of a format, and each other argument as a whole: `escape(s)` is not `s`. */
function printedValues({ tokens }: Statement): string[] {
  const start = tokens.findIndex((token) => token === '(' || token === '<<');
  let list = tokens[start] === '(' ? tokens.slice(start + 1, -1) : tokens.slice(start + 1);
  // Old logging macros take their arguments in a second pair of parentheses.
  const inner = list.findIndex(
    (token, at) => token === '(' && (at === 0 || list[at - 1] === ',') && list.at(-1) === ')',
  );
  if (inner >= 0 && list.slice(inner, inner + 4).some((token) => STRING.test(token)))
    list = list.slice(0, -1).toSpliced(inner, 1);
  const args: string[][] = [[]];
  let depth = 0;
  for (const token of list) {
    depth += Number(/^[([{]$/.test(token)) - Number(/^[)\]}]$/.test(token));
    if (depth === 0 && (token === ',' || token === '<<')) args.push([]);
    else args.at(-1)?.push(token);
  }
  return args.flatMap((arg) => {
    if (arg.every((token) => STRING.test(token)))
      return arg.join('').match(/%[-+ #\d.*lhzjt]*[a-zA-Z]|\$?\{[^}]*\}/g) ?? [];
    return /^(\d+|std(err|out)|(std::)?endl)$/.test(arg.join('')) ? [] : arg.join(' ');
  });
}

export function isSubsequence(part: string[], whole: string[]): boolean {
  return whole.reduce((matched, item) => matched + Number(item === part[matched]), 0) === part.length;
}

/** Takes out logging, with each `if` that holds nothing else. `isNew` marks logging that replaces none. */
export function splitLogging(
  statements: Statement[],
  isNew: (logging: Statement) => boolean = () => false,
): { logic: Statement[]; logging: Statement[] } {
  const logging = new Set(statements.filter(isLogging));
  for (const [at, head] of [...statements.entries()].reverse()) {
    if (!head.end || !(head.type === 'if' || head.tokens[0]?.startsWith('#if'))) continue;
    const whole = statements.slice(at, statements.indexOf(head.end) + 1);
    const inside = whole.slice(1, -1).filter(({ tokens }) => tokens[0] !== '#endif');
    if (inside.length === 0 || !inside.every((one) => logging.has(one)) || acts(head)) continue;
    // Around old logging, a condition may be what keeps the logged value safe to read.
    const names = head.tokens.filter((token) => IDENTIFIER.test(token) && !/^(if|defined)$/.test(token));
    const onVerbosity =
      names.some((name) => VERBOSITY.test(name)) &&
      !inside.some(({ tokens }) => names.some((name) => tokens.includes(name)));
    if (onVerbosity || inside.filter(isLogging).every(isNew)) for (const one of whole) logging.add(one);
  }
  return {
    logic: statements.filter((one) => !logging.has(one)),
    logging: statements.filter((one) => logging.has(one) && one.type === 'simple'),
  };
}

/** A condition that assigns, or calls anything but a plain question. */
function acts({ tokens }: Statement): boolean {
  const calls = (token: string, at: number): boolean =>
    IDENTIFIER.test(token) &&
    tokens[at + 1] === '(' &&
    !/^(if|defined|sizeof|strlen|len)$/.test(token) &&
    !VERBOSITY.test(token);
  return tokens.some((token, at) => SIDE_EFFECT.test(token) || calls(token, at));
}

/** Spells alike what compilers treat alike, and drops statements that do nothing. */
export function normalise(statements: Statement[]): Statement[] {
  for (const one of statements)
    one.tokens = respell(one.tokens.filter((token) => !/^(const|register|inline|_U_)$/.test(token)));
  const idle = ({ type, tokens }: Statement): boolean =>
    type === 'simple' &&
    (/^(\( void \) \w+|pass|)$/.test(tokens.join(' ')) ||
      (tokens.length === 1 && STRING.test(tokens[0] ?? '')));
  return statements.filter((one) => !idle(one));
}

/** `int result = f(); return result;` is `return f();`, where the fix brought in `result`. */
export function foldNewTemporaries(before: Statement[], after: Statement[]): Statement[] {
  const uses = (statements: Statement[], name: string): number =>
    statements.flatMap(({ tokens }) => tokens).filter((token) => token === name).length;
  const holdsResult = after.map(({ tokens }, at) => {
    const name = after[at + 1]?.tokens.join(' ').match(/^return (\w+)$/)?.[1];
    return (
      name !== undefined &&
      tokens[tokens.indexOf('=') - 1] === name &&
      uses(after, name) === 2 &&
      uses(before, name) === 0
    );
  });
  return after.flatMap((one, at) => {
    if (holdsResult[at - 1]) return [];
    return holdsResult[at]
      ? { ...one, tokens: ['return', ...one.tokens.slice(one.tokens.indexOf('=') + 1)] }
      : one;
  });
}

function respell(tokens: string[]): string[] {
  const step = tokens.join(' ').match(/^(?:\+\+ (\w+)|(\w+) \+= 1|(\w+) = \3 \+ 1)$/);
  if (step) return [step[1] ?? step[2] ?? step[3] ?? '', '++'];
  const wrapped = tokens[0] === 'return' && tokens[1] === '(' && tokens.indexOf(')') === tokens.length - 1;
  return wrapped ? ['return', ...tokens.slice(2, -1)] : tokens;
}

/** Gives the new version's locals their old names, where the fix only renamed them. */
export function undoRenames(
  before: Statement[],
  after: Statement[],
  isLocal: (name: string) => boolean,
): void {
  const names = (statements: Statement[]): string[] => [
    ...new Set(statements.flatMap(({ tokens }) => tokens).filter((token) => IDENTIFIER.test(token))),
  ];
  const [oldNames, newNames] = [names(before), names(after)];
  const gone = oldNames.filter((name) => !newNames.includes(name) && declares(before, name) && isLocal(name));
  const come = newNames.filter((name) => !oldNames.includes(name) && declares(after, name) && isLocal(name));
  if (gone.length !== come.length) return;
  for (const one of after) one.tokens = one.tokens.map((token) => gone[come.indexOf(token)] ?? token);
}

/** Its first use is as a parameter, or as the variable of a declaration, assignment or loop. */
function declares(statements: Statement[], name: string): boolean {
  const first = statements.find(({ tokens }) => tokens.includes(name));
  if (!first) return false;
  const at = first.tokens.indexOf(name);
  const [before = '', next = ''] = [first.tokens[at - 1], first.tokens[at + 1]];
  if (first.type === 'signature') return /^[,)[=:]$/.test(next);
  const lead = first.tokens.slice(0, at).filter((token) => !/^(for|\()$/.test(token));
  const typed = lead.every(
    (token) => /^[\w*&,]+$/.test(token) && !/^(return|goto|case|delete|throw|raise)$/.test(token),
  );
  return (
    typed && (/^(=|in)$/.test(next) || (before !== '' && !first.tokens.includes('(') && /^[,[]?$/.test(next)))
  );
}

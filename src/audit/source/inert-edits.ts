import type { Statement } from './statements.js';

const LOG_WORD =
  /^((debug|dbg|trace|sys|d)?logf?|logg(er|ing)|debug|dbg|trace|[vfde]?printf?|f?puts|perror|fflush|console)$/;
/** Names that say the call may also leave the function, or act on something. */
const ACTING_WORD =
  /^(check|assert|return|ret|goto|fail|fatal|die|abort|exit|panic|lock|unlock|free|close|open|and|or|if)$/;
const SIDE_EFFECT = /^([-+*/%&|^:]|<<|>>)?=$|^(\+\+|--)$/;
const STRING = /^[a-zA-Z]{0,2}["'`]/;
export const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

export function isLogging({ type, tokens }: Statement): boolean {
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
  const acts = args.some(
    (token, at) => SIDE_EFFECT.test(token) && !/^(file|end|flush|sep)$/.test(args[at - 1] ?? ''),
  );
  return (
    words.some((word) => LOG_WORD.test(word)) &&
    !words.some((word) => ACTING_WORD.test(word)) &&
    (words.length === 1 || args.some((token) => STRING.test(token))) &&
    !acts
  );
}

/** Whether the logging that went can have been a fault: it printed a value that the new logging does not, or not so. */
export function loggingWasHarmless(removed: Statement, added: Statement[]): boolean {
  const values = ({ tokens }: Statement): string[] =>
    tokens.slice(tokens.indexOf('(')).flatMap((token) => {
      if (STRING.test(token)) return token.match(/%[-+ #\d.*lhzjt]*[a-zA-Z]|\$?\{[^}]*\}/g) ?? [];
      return IDENTIFIER.test(token) && !/^std(err|out)$/.test(token) ? token : [];
    });
  const hasLiteral = removed.tokens.some((token) => STRING.test(token));
  const old = values(removed);
  return old.length === 0 || (hasLiteral && added.some((now) => isSubsequence(old, values(now))));
}

export function isSubsequence(part: string[], whole: string[]): boolean {
  return whole.reduce((matched, item) => matched + Number(item === part[matched]), 0) === part.length;
}

/** Takes out logging, with each `if` that holds nothing else. */
export function splitLogging(statements: Statement[]): { logic: Statement[]; logging: Statement[] } {
  const logging = new Set(statements.filter(isLogging));
  for (const [at, head] of [...statements.entries()].reverse()) {
    if (!head.end || !(head.type === 'if' || head.tokens[0]?.startsWith('#if'))) continue;
    const whole = statements.slice(at, statements.indexOf(head.end) + 1);
    const inside = whole.slice(1, -1).filter(({ tokens }) => tokens[0] !== '#endif');
    // A condition on anything but a switch for logging may be what keeps the logged value safe to read.
    const names = head.tokens.filter((token) => IDENTIFIER.test(token) && !/^(if|defined)$/.test(token));
    const onVerbosity = names.some((name) => /verb|debug|dbg|trace|log|quiet|getenv/i.test(name));
    if (
      inside.length > 0 &&
      inside.every((one) => logging.has(one)) &&
      onVerbosity &&
      !head.tokens.some((token) => SIDE_EFFECT.test(token))
    ) {
      for (const one of whole) logging.add(one);
    }
  }
  return {
    logic: statements.filter((one) => !logging.has(one)),
    logging: statements.filter((one) => logging.has(one) && one.type === 'simple'),
  };
}

/** Spells alike what compilers treat alike. */
export function normalise(statements: Statement[]): Statement[] {
  const spelled = statements
    .map((one) => ({
      ...one,
      tokens: one.tokens.filter((token) => !/^(const|register|inline|_U_)$/.test(token)),
      original: one,
    }))
    .map(({ original, tokens }) => Object.assign(original, { tokens: respell(tokens) }))
    .filter(
      ({ type, tokens }) => type !== 'simple' || !/^(\( void \) \w+|pass|["'`].*)?$/s.test(tokens.join(' ')),
    );
  // `int result = f(); return result;` is `return f();`.
  return spelled.flatMap((one, at) => {
    const returned = (index: number): string | undefined =>
      spelled[index]?.tokens.join(' ').match(/^return (\w+)$/)?.[1];
    const temporary = (index: number): boolean => {
      const tokens = spelled[index]?.tokens ?? [];
      const name = returned(index + 1);
      const uses = spelled.flatMap((other) => other.tokens).filter((token) => token === name).length;
      return name !== undefined && uses === 2 && tokens[tokens.indexOf('=') - 1] === name;
    };
    if (temporary(at - 1)) return [];
    return temporary(at)
      ? Object.assign(one, { tokens: ['return', ...one.tokens.slice(one.tokens.indexOf('=') + 1)] })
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

import type { FunctionStatements, Message, Statement } from '../../code/index.js';

/** The words by which a condition shows that it only asks how much to log. */
const VERBOSITY = /verbos|debug|dbg|trace|quiet|log_?level/i;
const NAME = /^[A-Za-z_$][\w$]*$/;

/** Logging, and what it stands under. */
export interface LogStatement extends Statement {
  message: Message;
  /** The heads of the `if` statements that hold nothing but logging. */
  conditions: Statement[];
  /** The last statement of the function's logic before it. */
  after: Statement | undefined;
}

export function keyOf({ type, tokens, shape }: Statement): string {
  return `${type} ${JSON.stringify(tokens)} ${shape}`;
}

export function isSubsequence(part: string[], whole: string[]): boolean {
  return whole.reduce((matched, item) => matched + Number(item === part[matched]), 0) === part.length;
}

/**
 * Takes out the messages of the given kinds, with each `if` that holds nothing else.
 * `isNew` marks a message that replaces none.
 */
export function splitLogging(
  statements: Statement[],
  kinds: Message['kind'][],
  isNew: (logging: Statement) => boolean = () => false,
): { logic: Statement[]; logging: LogStatement[] } {
  const taken = new Set(statements.filter(({ message }) => message && kinds.includes(message.kind)));
  const conditions = new Map<Statement, Statement[]>();
  for (const [at, head] of [...statements.entries()].reverse()) {
    if (!head.end || !head.pure || !(head.type === 'if' || head.tokens[0]?.startsWith('#if'))) continue;
    const whole = statements.slice(at, statements.indexOf(head.end) + 1);
    const inside = whole.slice(1, -1).filter(({ tokens }) => tokens[0] !== '#endif');
    const onVerbosity = asksVerbosity(head, inside);
    // What is printed only for debugging is a log, whichever stream it goes to.
    const logs = (one: Statement): boolean =>
      taken.has(one) || (onVerbosity && one.message?.kind === 'output');
    if (inside.length === 0 || !inside.every(logs)) continue;
    // Around old logging, a condition may be what keeps the logged value safe to read.
    if (!onVerbosity && !inside.filter(({ message }) => message).every(isNew)) continue;
    for (const one of whole) {
      taken.add(one);
      conditions.set(one, [head, ...(conditions.get(one) ?? [])]);
    }
  }
  const logic: Statement[] = [];
  const logging: LogStatement[] = [];
  for (const one of statements) {
    const { message } = one;
    if (!taken.has(one)) logic.push(one);
    else if (message)
      logging.push({ ...one, message, conditions: conditions.get(one) ?? [], after: logic.at(-1) });
  }
  return { logic, logging };
}

function asksVerbosity({ tokens }: Statement, inside: Statement[]): boolean {
  const names = tokens.filter((token) => NAME.test(token) && !/^(if|defined)$/.test(token));
  const guardsAValue = inside.some((one) => names.some((name) => one.tokens.includes(name)));
  return names.some((name) => VERBOSITY.test(name)) && !guardsAValue;
}

/**
 * Whether logging that the fix changed cannot have been the fault. One that shows a value can leak it,
 * overrun it or read it after it is freed, so the fix has to show it still, alike and at the same point.
 */
export function loggingWasHarmless(
  removed: LogStatement,
  added: LogStatement[],
  placeOf: (logging: LogStatement) => string,
): boolean {
  const { values, channel } = removed.message;
  const dereferences = removed.conditions.some(({ tokens }) =>
    tokens.some((token) => /^(->|\.|\[|\*)$/.test(token)),
  );
  if (values.length === 0 && !dereferences) return true;
  return added.some(
    (now) =>
      now.message.channel === channel &&
      placeOf(now) === placeOf(removed) &&
      isSubsequence(values, now.message.values),
  );
}

/** `int result = f(); return result;` is `return f();`, where the fix brought in `result`. */
export function foldNewTemporaries(logic: Statement[], newLocals: string[]): Statement[] {
  const uses = (name: string): number =>
    logic.flatMap(({ tokens }) => tokens).filter((token) => token === name).length;
  const folds = logic.map(({ tokens, holdsResult }, at) => {
    const name = tokens[tokens.indexOf('=') - 1] ?? '';
    const returned = logic[at + 1]?.tokens.join(' ') === `return ${name}`;
    return holdsResult && returned && newLocals.includes(name) && uses(name) === 2;
  });
  return logic.filter((one, at) => {
    if (folds[at]) one.tokens = ['return', ...one.tokens.slice(one.tokens.indexOf('=') + 1)];
    return !folds[at - 1];
  });
}

/** The new version's statements with its locals under their old names, where the fix only renamed them. */
export function undoRenames(before: FunctionStatements, after: FunctionStatements): Statement[] {
  const gone = before.locals.filter((name) => !after.names.has(name));
  const come = after.locals.filter((name) => !before.names.has(name));
  const oldName = (name: string): string => (gone.length === come.length && gone[come.indexOf(name)]) || name;
  const copies = new Map(after.statements.map((one) => [one, { ...one, tokens: one.tokens.map(oldName) }]));
  for (const copy of copies.values()) {
    copy.end &&= copies.get(copy.end);
    copy.message &&= {
      ...copy.message,
      values: copy.message.values.map((value) => value.replace(/(?<![%\w])\w+/g, oldName)),
    };
  }
  return [...copies.values()];
}

import type { SyntaxNode } from '../syntax-tree.js';
import type { Message, Surroundings } from './inert-rules.js';
import { expressionOf, field, partsOf, withoutSpaces, wordsOf } from './nodes.js';

/** The position of the stream among the arguments. */
const STREAM_ARGUMENT = new Map([
  ['fprintf', 0],
  ['fputs', 1],
]);
const LOG_WORD = /^((debug|dbg|trace|sys)?logf?|debugf?|dbg|trace|[de]printf?|perror)$/;
const PLAIN_WORD = /^(printf?|msg|message|info|notice|verbose|warn|warning)$/;
/** Projects often report an error and leave the function in one macro. */
const FAILURE_WORD = /^(err|error)$/;
/** Linux's loggers. Those that limit their rate are left out, since one can be the repair of a flood. */
const KERNEL_LOGGER = /^(printk|(pr|dev|netdev)_(emerg|alert|crit|err|warn|notice|info|debug|dbg))$/;
const READING_CALL = /^(strlen|strerror)$/;
const READING_NODE =
  /^(identifier|\w+_identifier|\w+_literal|true|false|null|concatenated_string|condition_clause|(field|subscript|pointer|binary|unary|conditional|parenthesized|comma|cast)_expression|(subscript_)?argument_list|type_descriptor|preproc_defined)$/;
const OPAQUE_NODE = /^(string_literal|char_literal|type_descriptor|sizeof_expression)$/;
/** In Linux the letters after `%p` say how much of a pointer is shown. */
const CONVERSION = /%[-+ #\d.*$'lhzjtLq]*(p[a-zA-Z\d]*|[a-zA-Z%])/g;
const WRITES_MEMORY = /n$/;

export function isPureInC(node: SyntaxNode): boolean {
  if (OPAQUE_NODE.test(node.type)) return true;
  const reads =
    node.type === 'call_expression'
      ? READING_CALL.test(field(node, 'function')?.text ?? '')
      : READING_NODE.test(node.type);
  return reads && partsOf(node).every(isPureInC);
}

export function definesMacro(fileText: string, name: string): boolean {
  return new RegExp(String.raw`#[ \t]*define[ \t]+${name}\b`).test(fileText);
}

export function messageInC(statement: SyntaxNode, { fileText }: Surroundings): Message | undefined {
  const call = expressionOf(statement);
  const name = field(call, 'function')?.text ?? '';
  if (call?.type !== 'call_expression' || !/^\w+$/.test(name)) return undefined;
  const args = partsOf(field(call, 'arguments')).flatMap(unwrapped);
  const formatAt = args.findIndex(isText);
  const stream = args[STREAM_ARGUMENT.get(name) ?? -1];
  const kind = stream ? kindOfStream(stream.text) : kindOfName(name);
  if (!kind) return undefined;

  const lead = args.slice(0, Math.max(0, formatAt));
  const shown = args.slice(formatAt + 1).filter((arg) => arg !== stream);
  const conversions = (args[formatAt]?.text.match(CONVERSION) ?? []).filter((one) => one !== '%%');
  // A `*` takes its width from an argument of its own.
  const slots = conversions.flatMap((one) => one.split('*').map(() => one));
  const wellFormed = formatAt >= 0 && slots.length === shown.length;
  const harmless = wellFormed && !slots.some((slot) => WRITES_MEMORY.test(slot)) && args.every(isPureInC);
  const variables = lead.filter((arg) => arg !== stream && !/^[A-Z\d_]+$/.test(arg.text));
  return {
    kind: harmless && !hasActingDefinition(fileText, name) ? kind : 'doubtful',
    channel: [name, ...lead.map(withoutSpaces)].join(' '),
    values: [
      ...variables.map(withoutSpaces),
      ...shown.map((arg, at) => `${slots[at]} ${withoutSpaces(arg)}`),
      ...(wellFormed ? [] : [`malformed ${call.text}`]),
    ],
  };
}

/** Old logging macros take their arguments in a second pair of parentheses. */
function unwrapped(arg: SyntaxNode): SyntaxNode[] {
  return /^(parenthesized|comma)_expression$/.test(arg.type) ? partsOf(arg).flatMap(unwrapped) : [arg];
}

function isText({ type }: SyntaxNode): boolean {
  return type === 'string_literal' || type === 'concatenated_string';
}

function kindOfStream(stream: string): Message['kind'] {
  if (stream === 'stderr') return 'log';
  return stream === 'stdout' ? 'output' : 'doubtful';
}

/** A logger's name has only words of logging, after a project's short prefix, as in `av_log`. */
function kindOfName(name: string): Message['kind'] | undefined {
  if (name === 'printf' || name === 'puts') return 'output';
  if (KERNEL_LOGGER.test(name)) return 'log';
  const words = wordsOf(name);
  if (!words.some((word) => LOG_WORD.test(word))) return undefined;
  const ofLogging = (word: string): boolean => LOG_WORD.test(word) || PLAIN_WORD.test(word);
  const [first = '', ...rest] = words;
  const isPrefix =
    first.length <= 3 && !FAILURE_WORD.test(first) && !/^(set|get|add|new|end|die)$/.test(first);
  return (isPrefix || ofLogging(first)) && rest.every(ofLogging) ? 'log' : 'doubtful';
}

/** Where the file defines the logger itself, the definition has to agree with the name. */
function hasActingDefinition(fileText: string, name: string): boolean {
  const macro = String.raw`#[ \t]*define[ \t]+${name}\b(?:\\\r?\n|.)*`;
  const asFunction = String.raw`\b${name}\s*\([^;{}]*\)\s*\{`;
  if (new RegExp(asFunction).test(fileText.replace(new RegExp(macro, 'g'), ''))) return true;
  const texts = fileText.match(new RegExp(macro, 'g')) ?? [];
  const code = texts.join('\n').replace(/"(?:\\.|[^"\\])*"/g, '');
  const callees = code.match(/\w+(?=\s*\()/g) ?? [];
  const isQuiet = (callee: string): boolean =>
    /^(if|while|fprintf|fputs|fflush)$/.test(callee) || kindOfName(callee) === 'log';
  const leavesOrWrites = /\b(return|goto|break|continue)\b|[^=!<>]=[^=]|\+\+|--/;
  return leavesOrWrites.test(code) || !callees.every(isQuiet);
}

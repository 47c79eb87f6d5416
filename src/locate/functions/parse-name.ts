/** A function's name, however it was spelt. */
export interface ParsedName {
  /** Owners first, the function's own name last. */
  parts: string[];
  /** What stood between its parentheses. */
  parameters?: string;
  line?: number;
}

const LINE_SUFFIX = /[@:](\d+)$/;
const GO_LEAD = String.raw`^(?:func\s*|[\w./-]+\.)?`;
const GO_RECEIVER_TYPE = String.raw`\(\s*(?:\w+\s+)?\*?\s*(\w+)\s*\)`;
/** `func (s *Server) Handle` and `http.(*Server).Handle`. */
const GO_RECEIVER = new RegExp(String.raw`${GO_LEAD}${GO_RECEIVER_TYPE}\s*\.?\s*`);
/** `<Reader as Read>::read`. */
const RUST_TRAIT = /^<\s*(.+?)\s+as\s.+>(?=::)/;
const RUST_VISIBILITY = /^pub\([^)]*\)/;
const TYPE_ARGUMENTS = /<[^<>]*>|(?<=\w)\[[^[\]]*\]/g;
const CPP_OPERATOR = /\boperator\s*(\(\)|[^\w\s(][^\w(]*|\s[^(]+)/;
const SEPARATOR = /::|->|[.#/*&]/;
/** These say how JavaScript reaches a function, and not whose it is. */
const NO_OWNER = new Set(['module', 'exports', 'prototype', 'this', 'self']);

export function parseName(given: string): ParsedName {
  const trimmed = given.replaceAll('`', '').trim();
  const line = trimmed.match(LINE_SUFFIX)?.[1];
  const operator = trimmed.match(CPP_OPERATOR)?.[0].replace(/\s/g, '');
  const spelt = trimmed
    .replace(LINE_SUFFIX, '')
    .replace(CPP_OPERATOR, 'operator')
    .replace(/(\w+)[.#]<init>/, '$1.$1')
    .replace(RUST_VISIBILITY, '')
    .replace(RUST_TRAIT, '$1');
  const plain = withoutTypeArguments(spelt).replace(GO_RECEIVER, '$1.');
  const [head = ''] = plain.split('(');
  // Keywords and a return type stand before the name.
  const words = (head.trim().split(/\s+/).at(-1) ?? '').split(SEPARATOR).filter(Boolean);
  const owners = words.slice(0, -1).filter((word) => !NO_OWNER.has(word));
  return {
    parts: [...owners, operator ?? words.at(-1) ?? ''],
    parameters: plain.slice(head.length).match(/^\(([^)]*)\)/)?.[1],
    line: line === undefined ? undefined : Number(line),
  };
}

export function withoutTypeArguments(text: string): string {
  const shorter = text.replace(TYPE_ARGUMENTS, '');
  return shorter === text ? text : withoutTypeArguments(shorter);
}

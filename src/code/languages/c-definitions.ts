import type { CodeFunction } from './language-module.js';

/** One that a macro declares has a qualified name such as `PHP_FUNCTION(strlen)`. */
type Definition = Pick<CodeFunction, 'name' | 'qualifiedName' | 'startOffset' | 'endOffset'>;

interface Token {
  text: string;
  start: number;
  afterBlankLine: boolean;
}

interface ScanState {
  depth: number;
  /** The tokens at file level since the last closing brace. */
  header: Token[];
  open?: Omit<Definition, 'endOffset'>;
}

const COMMENT = /\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|\/\/(?:\\\r?\n|.)*/.source;
const DIRECTIVE = /^[ \t]*#(?:\/\*[\s\S]*?\*\/|\\\r?\n|.)*/.source;
const RAW_STRING = /(?:u8|[uUL])?R"(?<fence>[^\s()\\]{0,16})\([\s\S]*?\)\k<fence>"/.source;
const QUOTED = /"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source;
/** C++ may group the digits of a number with apostrophes. */
const WORD = /\d[\w']*|[\w$]+/.source;
const TOKEN = new RegExp([COMMENT, DIRECTIVE, RAW_STRING, QUOTED, WORD, '\\S'].join('|'), 'gm');
const TOKEN_OF_ANY_LINE = new RegExp([COMMENT, RAW_STRING, QUOTED, WORD].join('|'), 'gm');
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
const MACRO = /^[A-Z][A-Z\d_]*$/;
const ATTRIBUTE = /^(__attribute(__)?|__declspec|__acquires|__releases|__must_hold|__THROW|throw|noexcept)$/;
/** Far above any real parameter list; it keeps a file of declarations from costing quadratic time. */
const MAX_HEADER_TOKENS = 1000;

/**
 * Finds C functions by their braces. A grammar cannot see through macros, so tree-sitter loses or
 * misnames definitions such as `int EXPORT f OF((int a))`, K&R ones, and bodies split by `#if`.
 */
export function scanDefinitions(text: string): Definition[] {
  const found = new Map<number, Definition>();
  const conditionals: { before: ScanState; dead: boolean }[] = [];
  let state: ScanState = { depth: 0, header: [] };
  let previousEnd = 0;
  for (const { 0: token, index: start } of text.matchAll(TOKEN)) {
    const afterBlankLine = /\n\s*\n/.test(text.slice(previousEnd, start));
    previousEnd = start + token.length;
    const directive = /^\s*#\s*(\w*)\s*(0\b)?/.exec(token);
    if (directive) {
      const [, word = '', zero] = directive;
      const innermost = conditionals.at(-1);
      if (word.startsWith('if')) conditionals.push({ before: copy(state), dead: zero !== undefined });
      else if (word === 'endif') conditionals.pop();
      else if (word.startsWith('el') && innermost) {
        // Each branch opens the same braces again.
        state = copy(innermost.before);
        innermost.dead = false;
      }
    } else if (/^\/[*/]/.test(token) || conditionals.some(({ dead }) => dead)) continue;
    else if (token === '{') openBrace(state);
    else if (token === '}') {
      state.depth = Math.max(0, state.depth - 1);
      if (state.depth > 0) continue;
      if (state.open) found.set(state.open.startOffset, { ...state.open, endOffset: start + 1 });
      state = { depth: 0, header: [] };
    } else if (state.depth === 0) {
      if (state.header.length > 2 * MAX_HEADER_TOKENS) state.header.splice(0, MAX_HEADER_TOKENS);
      state.header.push({ text: token, start, afterBlankLine });
    }
  }
  return [...found.values()];
}

/** C or C++ with spaces in place of its comments, those in macros included. */
export function withoutCComments(text: string): string {
  return text.replace(TOKEN_OF_ANY_LINE, (token) =>
    token.startsWith('/') ? token.replace(/./g, ' ') : token,
  );
}

function copy(state: ScanState): ScanState {
  return { ...state, header: [...state.header] };
}

function openBrace(state: ScanState): void {
  if (state.depth === 0) {
    const header = lastDeclaration(state.header);
    const [first, second] = header.map(({ text }) => text);
    state.header = [];
    if (first === 'namespace' || (first === 'extern' && second === '"C"' && header.length === 2)) return;
    state.open = definitionOf(header);
  }
  state.depth += 1;
}

function lastDeclaration(tokens: Token[]): Token[] {
  const after = (end: number): number => tokens.findLastIndex(({ text }, at) => at < end && text === ';') + 1;
  if (tokens.at(-1)?.text !== ';') return tokens.slice(after(tokens.length));
  // K&R: the parameters' declarations stand between `f(a, b)` and the brace.
  const close = tokens.findLastIndex(
    ({ text }, at) => text === ')' && IDENTIFIER.test(tokens[at + 1]?.text ?? '') && namesOnly(tokens, at),
  );
  return close < 0 ? [] : tokens.slice(after(close), close + 1);
}

function namesOnly(tokens: Token[], close: number): boolean {
  const open = tokens.findLastIndex(({ text }, at) => at < close && text === '(');
  const list = tokens.slice(open + 1, close).map(({ text }) => text);
  const declaredBelow = (name: string): boolean => tokens.slice(close).some(({ text }) => text === name);
  return /^\w+( , \w+)*$/.test(list.join(' ')) && list.some((name) => name !== ',' && declaredBelow(name));
}

function definitionOf(header: Token[]): Omit<Definition, 'endOffset'> | undefined {
  // flex heads its scanner with this macro alone.
  const last = header.at(-1);
  if (last?.text === 'YY_DECL') return { name: 'yylex', qualifiedName: 'yylex', startOffset: last.start };
  const calls: number[] = [];
  let depth = 0;
  for (const [at, { text }] of header.entries()) {
    // `int (*f(int a))(int)` and `int (f)(int a)` keep the name inside parentheses.
    const declarator =
      header[at + 1]?.text === '*' || (header[at + 2]?.text === ')' && header[at + 3]?.text === '(');
    if (text === '=' && depth === 0) return undefined;
    if (text === ')') depth = Math.max(0, depth - 1);
    if (text !== '(' || (depth === 0 && declarator)) continue;
    const name = header[at - 1]?.text === ')' && header[at - 3]?.text === '(' ? at - 2 : at - 1;
    if (depth === 0 && IDENTIFIER.test(header[name]?.text ?? '')) calls.push(name);
    depth += 1;
  }
  const named = calls.filter((at) => !ATTRIBUTE.test(header[at]?.text ?? ''));
  let at = named.findLast((index) => !MACRO.test(header[index]?.text ?? '')) ?? named.at(-1);
  if (at === undefined) return undefined;
  // A type that follows a macro call with no semicolon.
  if (header.slice(-2).some(({ text }) => /^(struct|union|enum|class)$/.test(text))) return undefined;
  if (header[at + 2]?.text === '(' && IDENTIFIER.test(header[at - 1]?.text ?? '')) at -= 1;
  const name = header[at]?.text ?? '';
  const paragraph = header.findLastIndex(({ afterBlankLine }, index) => afterBlankLine && index < at);
  const first = header[at]?.afterBlankLine && MACRO.test(name) ? at : Math.max(0, paragraph);
  const byMacro = MACRO.test(name) && header.slice(first, at).every(({ text }) => text === 'static');
  const qualifiedName = byMacro ? `${name}(${header[at + 2]?.text})` : name;
  return { name, qualifiedName, startOffset: header[first]?.start ?? 0 };
}

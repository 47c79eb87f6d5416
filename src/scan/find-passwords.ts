import { languageOf } from '../code/index.js';
import type { Span } from './find-tokens.js';

// Each pattern has the groups `name` and `value`. Only values are struck, and never one that is code.

const PASSWORD_WORD =
  'pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd?)|requirepass|secret(?:[_-]?key(?:_base)?)?|(?:api|access|private)[_-]?key';
/** These also name ordinary things, such as a parser's token, so their value has to look random. */
const KEY_WORD = 'token|key|auth|credential|salt';
const NAME = `(?<name>(?:${PASSWORD_WORD}|${KEY_WORD})[\\w-]{0,30})`;
const PASSWORD_NAME = new RegExp(`^(?:${PASSWORD_WORD})\\d*$`, 'i');

const GAP = '[ \\t]{0,40}';
const NAME_END = `(?:\\\\?["'])?\\]?${GAP}`;
const TYPE = `(?::${GAP}&?\\w{1,20}${GAP}|string${GAP}|\\[\\d*\\]${GAP})?`;
const ASSIGNS = `(?::=|=>|={1,3}|!==?|:)`;
const QUOTED = `[bru@]?(?<quote>["'\`])(?<value>(?:\\\\.|(?!\\k<quote>)[^\\\\\\n]){1,4000})\\k<quote>`;
const BARE = `(?<value>[^\\s"'\`][^\\r\\n]*)`;

const pattern = (source: string): RegExp => new RegExp(source, 'dgim');

const IN_ANY_FILE = [
  // password = "x", "password": "x", const password: string = "x"
  pattern(`${NAME}${NAME_END}${TYPE}${ASSIGNS}\\s{0,80}${QUOTED}`),
  // define('DB_PASSWORD', 'x'), getenv("DB_PASSWORD", "x")
  pattern(`\\(${GAP}["'][\\w.-]{0,40}?${NAME}["']${GAP},${GAP}${QUOTED}`),
  // setPassword("x"), #define PASSWORD "x"
  pattern(`(?:\\bset|\\bwith|#define )\\w{0,30}?${NAME}(?:\\(|[ \\t]+)${QUOTED}`),
  // <add key="password" value="x"/>, { name: "PASSWORD", value: "x" }
  pattern(`${NAME}["'],?\\s{1,80}["']?value["']?${GAP}[=:]${GAP}${QUOTED}`),
  // <password>x</password>
  pattern(`<[\\w:.-]{0,40}?${NAME}>(?<value>[^<\\n]+)</`),
  // Server=db;Password=x;
  pattern(`;${GAP}(?<name>password|pwd|accountkey)=(?<value>[^;"'\\s]+)`),
  // redis://user:x@host
  pattern(`(?<name>://)[^\\s:/@"']{0,100}:(?<value>[^\\s/"']{1,200})@`),
  // Authorization: Bearer x
  pattern(`\\b(?<name>bearer|basic) (?<value>[\\w.+/=~-]{12,})`),
];

/** In source, a value without quotes is a variable. */
const IN_SETTINGS = [
  // password: x, DB_PASSWORD=x, --password=x
  pattern(`${NAME}${NAME_END}[=:]${GAP}(?![|>][+-]?\\s)${BARE}`),
  // ENV DB_PASSWORD x, and requirepass x at the start of a line
  pattern(`^${GAP}(?:ENV )?[\\w.-]{0,40}?${NAME}[ \\t]+(?<value>[^\\s=:]\\S*)${GAP}$`),
  // A container's variable in YAML, with `value:` below `name:`
  pattern(`${NAME}["']?\\r?\\n${GAP}value:${GAP}(?<value>\\S[^\\r\\n]*)`),
  // A block of YAML, which is as long as its lines are indented more than the name
  pattern(`^(?<indent> *)[\\w.-]{0,40}?${NAME}:${GAP}[|>][+-]?\\r?\\n(?<value>(?:\\k<indent> +.*\\r?\\n?)+)`),
];

const TEMPLATE_FILE =
  /\.(html?|erb|ejs|jsp|aspx?|cshtml|twig|sql|vb|hs|clj|ml|r|zig|nim|coffee|kts|gradle|pyi)$/i;
/** `${x}`, `#{x}`, `{{x}}`, `$(x)` and `<%= x %>` anywhere, or `$x`, `{x}` and `%s` alone. */
const INTERPOLATED = /[$#{]\{|\$\(|<%|^(\$[a-z_]+\d?|\$\d|\{[\w.[\]]*\}|%(\(\w+\))?[sv])$/i;
/** The code between two strings, as in `"password='" + name + "'"`, looks like a quoted value. */
const BETWEEN_STRINGS = /^["'`]?\s*[+.,&|%);].*[+.,&|(]\s*["'`]?$|^\s/;
const NO_VALUE = /^(true|false|null|none|yes|no|[~{[]|\{\}|\[\]|#\s.*)$/i;
const RANDOM = /^(?=.*\d)(?=.*[a-z])[^\s()]{12,}(\s+#.*)?$/i;

/** The values of settings that are named as passwords or keys. */
export function findPasswords(path: string, text: string): Span[] {
  const isSource = languageOf(path) !== undefined || TEMPLATE_FILE.test(path);
  const patterns = isSource ? IN_ANY_FILE : [...IN_ANY_FILE, ...IN_SETTINGS];
  return patterns.flatMap((each) =>
    [...text.matchAll(each)].flatMap(({ groups = {}, indices }) => {
      const [start = 0, end = 0] = indices?.groups?.value ?? [];
      const { name = '', value = '', indent } = groups;
      return isSecret(name, indent === undefined ? value.trimEnd() : value.trim()) ? [{ start, end }] : [];
    }),
  );
}

function isSecret(name: string, value: string): boolean {
  if ([INTERPOLATED, BETWEEN_STRINGS, NO_VALUE].some((other) => other.test(value))) return false;
  return name === '://' || PASSWORD_NAME.test(name) || RANDOM.test(value);
}

import { credentialsIn, withoutCredentials } from '../../host/index.js';

/** A setting's name, with `-`, `.` and `:` read as `_`, ends in one of these if its value proves who the user is. */
const LOGIN_ENDINGS = [
  ...['auth', 'token', 'secret', 'pass(word|wd|phrase)?', 'credentials?', 'otp', '_pat', 'username', 'email'],
  ...['key(_?file)?', 'client_cert', 'certfile', 'ssl_?cert', 'extraheader', 'cookiefile', 'netrc'],
];
const LOGIN_NAME = new RegExp(`(${LOGIN_ENDINGS.join('|')})$`, 'i');
/** These are no secret of themselves, and too common to strike from text. */
const PLAIN_LOGIN_NAME = /(username|email|file|cert|netrc|ssl_?key)$/i;
/** `always-auth = true` holds no token. */
const SWITCH = /^(true|false)?$/i;

/** Some registries take the token as a part of the path: a long word of both cases and digits. */
const TOKEN_IN_PATH = /(?<=:\/\/[^\s"']{1,300}\/)(?=[\w-]*[a-z])(?=[\w-]*[A-Z])(?=[\w-]*\d)[\w-]{16,}(?=\/)/g;
/** A proxy may be written with no scheme, as `user:password@host`. */
const BARE_LOGIN = /(?<=^|[= "'])[^\s/:@="']+:([^\s/]+)@/gm;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----([\s\S]*?)-----END [A-Z ]*PRIVATE KEY-----/g;
/** `name = value`, or in pip's files `name: value`, with the indented lines that go on with the value. */
const SETTING =
  /^([ \t]*)([^\s=[][^\s=]*)[ \t]*(?:=|(?<=:)[ \t])(.*(?:\r?\n\1[ \t]+[^\s=]+[ \t]*(?=\r?$))*)/gm;

export function isLogin(name: string, value: string): boolean {
  return LOGIN_NAME.test(name.replace(/:$|\[\]$/, '').replace(/[-.:]/g, '_')) && !SWITCH.test(value.trim());
}

/** A value or a file's text, with its addresses and none of the tokens in them. */
export function withoutTokens(text: string): string {
  const local = (line: string): boolean => /file:\/\//.test(line) && !/https?:\/\//i.test(line);
  return withoutCredentials(text.replace(PRIVATE_KEY, ''))
    .replace(BARE_LOGIN, '')
    .split('\n')
    .map((line) => (local(line) ? line : line.replace(TOKEN_IN_PATH, 'withheld')))
    .join('\n');
}

/** An .npmrc, a pip.conf or a git configuration. Comments go too, since old tokens are kept in them. */
export function iniWithoutTokens(text: string): string {
  const withoutLogins = text
    .replace(/^\s*[#;].*$/gm, '')
    .replace(SETTING, (line, _indent, name: string, value: string) => (isLogin(name, value) ? '' : line));
  return withoutTokens(withoutLogins);
}

/** The secrets in one setting, in the forms in which a client may print or save them. */
export function tokensIn(name: string, value: string): string[] {
  const isSecret = isLogin(name, value) && !PLAIN_LOGIN_NAME.test(name);
  // A header ends in its token.
  const whole = isSecret ? [value.trim(), value.trim().split(/\s+/).at(-1) ?? ''] : [];
  const inAddresses = [name, value].flatMap((text) => [
    ...credentialsIn(text),
    ...[...text.matchAll(BARE_LOGIN)].map(([, password = '']) => password),
    ...(text.startsWith('file:') ? [] : (text.match(TOKEN_IN_PATH) ?? [])),
  ]);
  return [...whole, ...inAddresses].flatMap((token) => [token, encodeURIComponent(token)]);
}

const SCHEME = String.raw`(?<![a-z\d+.-])[a-z\d+.-]+:\/\/`;
/** It runs to the last `@` before the path, since people leave an `@` in a password unescaped. */
const LOGIN = String.raw`[^/\s"<>]+(?=@)`;
/** People also leave a `/` in a password unescaped. After a port or a path, an `@` ends no login. */
const LOGIN_WITH_SLASH = String.raw`[^/\s"<>:@[]+:(?!\d*\/)[^\s"<>@]{1,200}(?=@)`;
const URL_LOGIN = new RegExp(`(${SCHEME})(${LOGIN}|${LOGIN_WITH_SLASH})@`, 'gi');

const SECRET_PARAMETER = String.raw`[\w-]{0,30}(?:token|key|secret|password|signature|sig|auth|credential)`;
const QUERY_SECRET = new RegExp(String.raw`([?&]${SECRET_PARAMETER}=)([^&#\s"'<>]+)`, 'gi');
const AUTHORIZATION = /(authorization["']?[:=] *["']?(?:basic|bearer|token) +)[^\s"']+/gi;

const MARK = '[redacted]';

/** Text whose URLs hold no credential. An SSH address keeps its user, who is no secret and is needed to connect. */
export function withoutCredentials(text: string): string {
  return text
    .replace(URL_LOGIN, (_all, scheme: string, login: string) =>
      isSsh(scheme) ? `${scheme}${login.split(':')[0]}@` : scheme,
    )
    .replace(QUERY_SECRET, `$1${MARK}`);
}

/** The secrets that `withoutCredentials` takes out: each password, or the user if that is all there is. */
export function credentialsIn(text: string): string[] {
  const logins = [...text.matchAll(URL_LOGIN)].flatMap(([, scheme = '', login = '']) => {
    const [user = '', ...rest] = login.split(':');
    const password = rest.join(':');
    if (isSsh(scheme)) return [password];
    // Some hosts take the token as the user, with this word for a password.
    return [password === '' || password === 'x-oauth-basic' ? user : password];
  });
  const parameters = [...text.matchAll(QUERY_SECRET)].map(([, , value = '']) => value);
  return [...logins, ...parameters].filter(Boolean);
}

/** The one redaction, for messages and logs that are shown or stored. `secrets` are struck wherever they stand. */
export function redact(text: string, secrets: readonly string[] = []): string {
  return strike(withoutCredentials(text).replace(AUTHORIZATION, `$1${MARK}`), secrets);
}

/** Strikes known secrets and nothing else, for code and data whose own URLs must stay. */
export function strike(text: string, secrets: readonly string[]): string {
  const longestFirst = secrets.filter(Boolean).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((clean, secret) => clean.replaceAll(secret, MARK), text);
}

function isSsh(scheme: string): boolean {
  return /ssh/i.test(scheme);
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { credentialsIn, redact, withoutCredentials } from './redact.js';

test.each([
  ['ssh://u:secret@host/a.git', 'ssh://u@host/a.git'],
  ['HTTPS://u:secret@host/a', 'HTTPS://host/a'],
  ['git+https://secret@host/a@v1', 'git+https://host/a@v1'],
  ['https://secret:x-oauth-basic@host', 'https://host'],
  ['redis://:secret@host:6379', 'redis://host:6379'],
  ['socks5h://u:p@secret@host', 'socks5h://host'],
  ['https://u:a/secret@host/a', 'https://host/a'],
  ['https://host/a?private_token=secret&b=1', 'https://host/a?private_token=[redacted]&b=1'],
])('%s loses its credential', (url, clean) => {
  expect(withoutCredentials(`at '${url}' now`)).toBe(`at '${clean}' now`);
  expect(credentialsIn(url)).toEqual([expect.stringContaining('secret')]);
});

test.each([
  'ssh://git@host/a.git',
  'git@host:a/b.git',
  'https://host/@scope/name',
  'https://host:8080/@scope/name',
  'http://[::1]:80/a@b',
  '{"a":"https://host","b":"me@host"}',
])('%s stays as it is', (text) => {
  expect(withoutCredentials(text)).toBe(text);
});

test('headers and known secrets are struck too', () => {
  expect(redact('AUTHORIZATION: basic abc= and long-one, long', ['long', 'long-one', ''])).toBe(
    'AUTHORIZATION: basic [redacted] and [redacted], [redacted]',
  );
});

test('no password survives, whatever the scheme and its case', () => {
  const scheme = fc.mixedCase(fc.constantFrom('http', 'https', 'ssh', 'git+ssh', 'ftp', 'rediss'));
  fc.assert(
    fc.property(scheme, fc.stringMatching(/^[\w%!$&'()*+,;=:@#?-]{0,12}$/), (name, tail) => {
      const clean = redact(`fatal: ${name}://u:SECRET${tail}@host/path`);
      expect(clean.toLowerCase()).toMatch(/^fatal: [a-z+]+:\/\/(u@)?host\/path$/);
    }),
    { seed: 1 },
  );
});

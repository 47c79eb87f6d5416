import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { scratch, writeFiles } from '../../testing/index.js';
import { clientTokens, type SandboxChoice } from '../index.js';
import { podmanChoice } from '../testing/index.js';
import { shellSandbox } from '../testing/shell-sandbox.js';
import { iniWithoutTokens } from './tokens.js';

afterEach(() => void vi.unstubAllEnvs());

/** Each secret holds `SECRET` and its own number; each address ends in `.invalid`. */
function userWithTokens() {
  const dataHome = process.env.XDG_DATA_HOME ?? join(process.env.HOME as string, '.local/share');
  const home = scratch();
  const files = {
    '.npmrc': `registry=https://u:SECRET01@npm.invalid/\n//npm.invalid/:_authToken=SECRET02\n; _auth=SECRET03\n//b.invalid/:_password=\${PLAIN}\n@a:registry=\${SCOPED}\n`,
    '.config/pip/pip.conf': `[global]\r\nextra-index-url =\r\n  https://SECRET06@pip.invalid\r\n  https://path.invalid/aSECRET07bcdefghij/simple\r\nconstraint = ${home}/constraints.txt\r\n`,
    'constraints.txt': '--index-url https://u:SECRET08@constraint.invalid\n',
    '.config/uv/uv.toml': '[[index]]\nurl = "https://u:SECRET09@uv.invalid"\n',
    '.config/go/env': 'GOPROXY=https://first.invalid,https://u:SECRET10@go.invalid\n',
    '.gitconfig':
      '[http "https://a.invalid/"]\nextraheader = PRIVATE-TOKEN: SECRET11\n[url "https://SECRET12@git.invalid/"]\ninsteadOf = https://b.invalid/\n',
    '.m2/settings.xml':
      '<settings><servers><server><password>SECRET13</password></server></servers><mirrors><mirror><url>https://maven.invalid</url></mirror></mirrors><proxies><proxy><password>SECRET14</password></proxy></proxies></settings>',
    '.cargo/config.toml':
      '[registries]\nown = { index = "sparse+https://cargo.invalid/", token = "SECRET15" }\n',
    '.cargo/credentials.toml': '[registry]\ntoken = "SECRET16"\n',
    '.netrc': 'machine a.invalid login u password SECRET17\n',
  };
  writeFiles(home, files);
  for (const name of Object.keys(process.env))
    if (/^(pip_|npm_config_|uv_|cargo_|goenv|goproxy|netrc|xdg_config|git_config)|_proxy$/i.test(name))
      vi.stubEnv(name, undefined);
  const env = {
    HOME: home,
    // Rootless Podman keeps its images under the real home folder.
    XDG_DATA_HOME: dataHome,
    PLAIN: 'SECRET04',
    SCOPED: 'https://u:SECRET05@scope.invalid',
    HTTPS_PROXY: 'HTTP://u:SECRET18@proxy.invalid:3128',
    all_proxy: 'u:SECRET19@bare.invalid:1080',
    UV_INDEX_OWN_PASSWORD: 'SECRET20',
    CARGO_REGISTRIES_OWN_TOKEN: 'SECRET21',
    npm_config__auth: 'SECRET22',
    COREPACK_NPM_TOKEN: 'SECRET23',
    PIP_INDEX_URL: 'https://query.invalid/simple?token=SECRET24',
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const look = `env; cat /proc/*/environ; find ${home} /home/sandbox /.cargo /etc/uv -type f -exec cat {} +`;
  return { look, secrets: secretsIn(JSON.stringify([files, env])) };
}

const secretsIn = (text: string) => [...new Set(text.match(/SECRET\d+/g))].sort();

describe.each<[string, SandboxChoice]>([
  ['bubblewrap', { backend: 'bubblewrap' }],
  ['podman', podmanChoice()],
])('%s', (_name, choice) => {
  test('set-up gets every client’s addresses and no token', async () => {
    const { look } = userWithTokens();
    const { stdout } = await (await shellSandbox(choice, { network: true })).sh(look);
    expect(secretsIn(stdout)).toEqual([]);
    for (const host of 'npm scope pip path constraint uv first go git maven cargo proxy bare query'.split(
      ' ',
    ))
      expect(stdout).toContain(`${host}.invalid`);
  });

  test('set-up gets the tokens when the user says so', async () => {
    const { look, secrets } = userWithTokens();
    const { sh } = await shellSandbox({ ...choice, registryTokens: true }, { network: true });
    expect(secretsIn((await sh(look)).stdout)).toEqual(secrets);
  });
});

test('every token that a client would send is known, so that it can be struck', async () => {
  const { secrets } = userWithTokens();
  const unused = ['SECRET03', 'SECRET08'];
  const known = secretsIn((await clientTokens()).join(' '));
  expect(known).toEqual(expect.arrayContaining(secrets.filter((secret) => !unused.includes(secret))));
});

test('a login is dropped however it is spaced, and the next setting stays', () => {
  const name = fc.mixedCase(fc.constantFrom('//h/:_authToken', '_auth', 'password', 'extraHeader', 'key[]'));
  const space = fc.constantFrom('', ' ', '\t');
  fc.assert(
    fc.property(name, space, space, fc.constantFrom('\n', '\r\n'), (login, indent, gap, end) => {
      const text = `${indent}${login}${gap}=${gap}SECRET${end}${indent}always-auth = true${end}`;
      expect(iniWithoutTokens(text).trim()).toBe('always-auth = true');
    }),
    { seed: 1 },
  );
});

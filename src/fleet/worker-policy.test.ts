import { afterEach, expect, test, vi } from 'vitest';
import { withoutCredentials } from '../host/index.js';
import { admitAgents, admitSandbox, parseAllowedAddress, withoutSecrets } from './worker-policy.js';

// Nothing here makes a request: these are the decisions alone.

const policy = ({ addresses = [], agents = [], sandbox = {} } = {}) => ({
  apiBases: addresses.map(parseAllowedAddress),
  agents,
  sandbox,
  setup: false,
  sources: {},
});
const addressOf = async (apiBase, addresses) =>
  (await admitAgents(['openai:m'], { apiBase }, policy({ addresses }))).apiBases.openai;

afterEach(() => vi.unstubAllEnvs());

test("a key goes to its maker, to the worker's own address, or to one that the operator allowed", async () => {
  vi.stubEnv('OPENAI_API_KEY', 'key');
  expect(await addressOf(undefined)).toBe('https://api.openai.com/v1');
  expect(await addressOf('https://a.test/v1/', ['https://a.test/v1'])).toBe('https://a.test/v1');
  expect(await addressOf('https://a.test/v1', ['openai=https://user:pw@a.test/v1?version=1'])).toBe(
    'https://user:pw@a.test/v1?version=1',
  );
  vi.stubEnv('OPENAI_BASE_URL', 'https://own.test/v1');
  expect(await addressOf('https://own.test/v1')).toBe('https://own.test/v1');
  // A gateway's key is not for the maker, and a run at the maker is not to be made at the gateway.
  await expect(addressOf(undefined)).rejects.toThrow('may not go to https://api.openai.com/v1');
});

test.each([
  'https://b.test/v1',
  'http://a.test/v1',
  'https://a.test:8443/v1',
  'https://a.test/v1/other',
  'https://a.test@b.test/v1',
  'https://c.test/v1',
])('a key does not go to %s', async (address) => {
  vi.stubEnv('OPENAI_API_KEY', 'key');
  await expect(addressOf(address, ['https://a.test/v1', 'anthropic=https://c.test/v1'])).rejects.toThrow(
    '--allow-api-base',
  );
});

test.each(['sarif:scan {out}', 'command:agent'])(
  '%s runs only if it is allowed word for word',
  async (spec) => {
    await expect(admitAgents(['static', spec], {}, policy())).rejects.toThrow('--allow-agent');
    await expect(admitAgents([`${spec} more`], {}, policy({ agents: [spec] }))).rejects.toThrow(
      '--allow-agent',
    );
    await expect(admitAgents(['static', spec], {}, policy({ agents: [spec] }))).resolves.toBeDefined();
  },
);

test.each(['codex:m', 'mine=sandboxed:agent'])(
  '%s needs no leave, but its key is kept as a model’s',
  async (spec) => {
    vi.stubEnv('OPENAI_API_KEY', 'key');
    expect((await admitAgents([spec], {}, policy())).apiBases.openai).toBe('https://api.openai.com/v1');
    await expect(admitAgents([spec], { apiBase: 'https://b.test/v1' }, policy())).rejects.toThrow(
      '--allow-api-base',
    );
  },
);

test('a run chooses no back end, and no image that the worker was not given', () => {
  expect(admitSandbox({ backend: 'docker' }, policy())).toEqual({});
  expect(admitSandbox({ image: 'a' }, policy({ sandbox: { image: 'a' } }))).toEqual({ image: 'a' });
  expect(() => admitSandbox({ image: 'b' }, policy({ sandbox: { image: 'a' } }))).toThrow('--image');
});

test.each([
  { apiBase: 'https://user:marker@a.test/v1' },
  { apiBases: { openai: 'https://a.test/v1?key=marker' } },
  { providerOptions: { extra: { api_key: 'marker' } } },
])('the coordinator keeps %j out of the queue, and out of its message', (model) => {
  expect(() => withoutSecrets(model)).toThrow(/^(?!.*marker).*cannot go through the queue/);
});

test.each([
  ['https://token@a.test/o/n', 'https://a.test/o/n'],
  ['https://user:token@a.test/o/n', 'https://a.test/o/n'],
  ['ssh://git:token@a.test/o/n', 'ssh://git@a.test/o/n'],
  ['git@a.test:o/n', 'git@a.test:o/n'],
  ['/clones/o@1/n', '/clones/o@1/n'],
])('the repository %s is named %s to workers', (repo, named) => expect(withoutCredentials(repo)).toBe(named));

import { inspect } from 'node:util';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { scratch } from '../../testing/index.js';
import { parseAgentSpec } from '../agent-spec.js';
import { keyVariable, readEnvironment } from '../environment.js';
import { defineTool, type ModelSettings, type ModelSpec, PROVIDERS } from '../index.js';
import { startModelServer } from '../testing/model-server.js';
import { play, ROUTES, SUBMIT } from '../testing/play.js';
import { resolveEndpoint } from './endpoint.js';

const keyOf = (provider: string) => `sk-${provider}-0123456789abcdef`;
const setAllKeys = () => {
  for (const provider of PROVIDERS) vi.stubEnv(keyVariable(provider), keyOf(provider));
};
const dotenv = (content: string | Uint8Array) => readEnvironment(`${scratch({ '.env': content })}/.env`);

afterEach(() => vi.unstubAllEnvs());

describe.each(ROUTES)('keys with $name', (route) => {
  const key = keyOf(route.spec.split(':')[0] as string);

  it('sends its own key and no other, not even one that a tool read', async () => {
    setAllKeys();
    const run = () => ({ text: PROVIDERS.map(keyOf).join('\n') });
    const tools = [defineTool({ name: 'cat', description: '', schema: z.object({}), run })];
    const played = await play(
      route,
      [{ calls: [{ name: 'cat' }] }, { text: `Yours is ${key}` }],
      {},
      { tools },
    );
    await played.run();
    const last = played.requests[1];
    expect(last?.headers).toMatchObject(
      route.wire === 'messages' ? { 'x-api-key': key } : { authorization: `Bearer ${key}` },
    );
    expect(JSON.stringify(last).match(/sk-\w+-\w+/g)).toEqual([key]);
    expect(JSON.stringify(played.events)).not.toContain('sk-');
  });

  it('sends none to a local server when there is none', async () => {
    const { run, requests } = await play(route, [SUBMIT]);
    await run();
    expect(Object.keys(requests[0]?.headers ?? {})).not.toContain('authorization');
    expect(Object.keys(requests[0]?.headers ?? {})).not.toContain('x-api-key');
  });

  it('shows no credentials that the server echoes or the address holds', async () => {
    setAllKeys();
    const { run, server, events, notices, requests } = await play(route, ({ index, headers, path }) => ({
      status: index === 0 ? 500 : 401,
      headers: { 'retry-after': '0' },
      body: { error: { message: `${key} ${headers.authorization} ${path} p@ssword` } },
    }));
    const apiBase = `${server.url.replace('//', '//me:p%40ssword@')}?api_key=in-the-query&api-version=1`;
    const error = await run({ apiBase }).catch((thrown) => thrown);
    const login = btoa('me:p@ssword');
    expect(requests[0]).toMatchObject({
      headers: { authorization: `Basic ${login}` },
      path: expect.stringMatching(/\?api_key=in-the-query&api-version=1$/),
    });
    const shown = inspect([error, events, notices], { depth: null });
    expect(shown).toContain('HTTP 401: [redacted]');
    for (const secret of [key, login, 'ssword', 'in-the-query']) expect(shown).not.toContain(secret);
  });

  it('follows no redirect', async () => {
    const other = await startModelServer([SUBMIT]);
    onTestFinished(() => other.close());
    const { run } = await play(route, [{ status: 307, headers: { location: `${other.url}/messages` } }]);
    await expect(run()).rejects.toThrow(`moved to ${other.url}`);
    expect(other.requests).toEqual([]);
  });
});

it('leaves a placeholder key in what the model says', async () => {
  vi.stubEnv('COMPATIBLE_API_KEY', 'anything');
  const { run, eventsOf } = await play({ spec: 'compatible:m' }, [{ text: 'Not anything.' }]);
  await run();
  expect(eventsOf('assistant')[0]?.text).toBe('Not anything.');
});

// These resolve an address and send nothing.
describe('the endpoint', () => {
  const endpoint = async (spec: string, settings: ModelSettings = {}, file = '') =>
    resolveEndpoint(parseAgentSpec(spec) as ModelSpec, settings, await dotenv(file));

  it.each(['openai', 'anthropic', 'poolside'])(
    'of %s needs a key, and names its variable',
    async (provider) => {
      await expect(endpoint(`${provider}:m`)).rejects.toMatchObject({
        name: 'SetupError',
        message: expect.stringContaining(`${provider.toUpperCase()}_API_KEY`),
      });
    },
  );

  it.each(['compatible:m', 'antares:m'])('of %s must be given', async (spec) => {
    await expect(endpoint(spec)).rejects.toThrow('--api-base');
  });

  it("is never another provider's", async () => {
    setAllKeys();
    await expect(endpoint('openai:m', { apiBase: 'https://api.anthropic.com/v1' })).rejects.toThrow(
      'gets no openai key',
    );
  });

  it('refuses a key that cannot be a header, without showing it', async () => {
    const refused = endpoint('openai:m', {}, 'OPENAI_API_KEY=“sk-secret”');
    await expect(refused).rejects.toThrow(/^OPENAI_API_KEY holds(?!.*secret)/);
  });

  it("is taken from .env only with that file's key", async () => {
    const file = 'OPENAI_API_KEY=saved\nOPENAI_BASE_URL=http://127.0.0.1:1/v1';
    expect((await endpoint('openai:m', {}, file)).address).toBe('http://127.0.0.1:1/v1');
    vi.stubEnv('OPENAI_API_KEY', 'own');
    expect(await endpoint('openai:m', {}, file)).toMatchObject({
      address: 'https://api.openai.com/v1',
      headers: { authorization: 'Bearer own' },
    });
  });
});

describe('.env', () => {
  it.each([
    'OPENAI_API_KEY=sk-1',
    'export OPENAI_API_KEY="sk-1"\n',
    "# keys\r\n\r\nOTHER=1\r\nOPENAI_API_KEY = 'sk-1' # mine\r\n\r\n",
    '\ufeffOPENAI_API_KEY=sk-1  \n',
    'not a setting\nOPENAI_API_KEY=sk-1 # mine',
    Buffer.from('\ufeffOPENAI_API_KEY=sk-1\r\n', 'utf16le'),
  ])('is read as people write it: %j', async (content) => {
    expect((await dotenv(content)).of('openai').key).toBe('sk-1');
    expect(process.env.OPENAI_API_KEY).toBeUndefined();
  });

  it('fills in for an empty variable', async () => {
    vi.stubEnv('OPENAI_API_KEY', '');
    expect((await dotenv('OPENAI_API_KEY=sk-1')).of('openai').key).toBe('sk-1');
  });

  it('may be missing, or a folder', async () => {
    const dir = scratch({ '.env/pyvenv.cfg': '' });
    expect((await readEnvironment(`${dir}/.env`)).keys).toEqual([]);
    expect((await readEnvironment(`${dir}/none`)).keys).toEqual([]);
  });
});

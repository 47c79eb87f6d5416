import { Command } from 'commander';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { addAgentOptions, agentsFrom } from '../cli/options/agent.js';
import { packagePath, programOutput } from '../host/index.js';
import { scratch } from '../testing/index.js';
import { agentPin, parseAgentSpec, readPrices, runnerPreset, withModelDefaults } from './index.js';
import { costUsd } from './prices.js';

async function given(line: string) {
  const command = new Command()
    .exitOverride()
    .configureOutput({ writeErr() {} })
    .option('--max-cost <usd>', '', Number);
  return agentsFrom(addAgentOptions(command).parse(line.split(' '), { from: 'user' }).opts());
}
const pinOf = async (line: string) => {
  const { agents, model } = await given(line);
  return agentPin(parseAgentSpec(agents[0] as string), model);
};
const priceFile = (content: string) => `${scratch({ 'prices.json': content })}/prices.json`;

afterEach(() => vi.unstubAllEnvs());

describe('the agent options', () => {
  it('join --agent and --model, each agent once', async () => {
    expect(
      await given('--agent static openai:a --model openai:a --agent baseline:bm25 --model openai:b'),
    ).toStrictEqual({
      agents: ['static', 'openai:a', 'baseline:bm25', 'openai:b'],
      model: {},
    });
  });

  it("let none beat a track's default, and zero too", async () => {
    const { model } = await given('--temperature none --seed 0');
    expect(withModelDefaults(model, { temperature: 0.3, maxTokens: 16_384, seed: 1 })).toEqual({
      temperature: null,
      maxTokens: 16_384,
      seed: 0,
    });
  });

  it.each([
    ['--temperature hot', 'Give a number'],
    ['--top-p 2', 'from 0 to 1'],
    ['--retries -1', '0 or more'],
    ['--request-timeout 0', 'above 0'],
    ['--provider-option min_p', 'NAME=VALUE'],
    ['--provider-option a={b:1}', 'not valid JSON'],
    ['--api-base localhost:8000', 'http or https URL'],
    ['--api-base vllm=http://localhost', 'no provider'],
    ['--prices missing.json', 'missing.json: no such file'],
    ['--agent openai:a compatible:b --api-base http://localhost:1', 'PROVIDER=URL'],
    ['--agent openai:a anthropic:b --api-base https://proxy.invalid', 'PROVIDER=URL'],
    ['--agent compatible:b --max-cost 1', 'needs a price for compatible:b'],
    ['--agent command:b --max-cost 1', 'pays for its own model'],
  ])('refuse %s', (line, message) => expect(given(line)).rejects.toThrow(message));

  it('give each provider its own address, from a flag or the environment', async () => {
    vi.stubEnv('OPENAI_BASE_URL', 'http://localhost:2');
    const { model } = await given(
      '--agent openai:a compatible:b --api-base compatible=http://localhost:1?a=b',
    );
    expect(model).toEqual({
      apiBases: { compatible: 'http://localhost:1?a=b', openai: 'http://localhost:2' },
    });
  });

  it('take a cost limit when every model has a price', async () => {
    const file = priceFile('\ufeff{"models": {"compatible:b": {"input": 0, "output": 1}}}\r\n');
    const { model } = await given(`--agent static openai:gpt-5 compatible:b --max-cost 1 --prices ${file}`);
    expect(model.prices).toEqual({ 'compatible:b': { input: 0, output: 1 } });
  });
});

describe('the pin', () => {
  it('holds every setting that changes results, and no credentials', async () => {
    const line = [
      '--agent openai:m --api-base https://me:secret@proxy.invalid/v1/?key=secret --temperature 0 --top-p 0.9',
      '--top-k -1 --max-tokens 9 --frequency-penalty -0.5 --presence-penalty 1 --seed 3 --reasoning-effort none',
      '--tool-choice required --provider-option min_p=0.1 --provider-option service_tier=flex',
      '--provider-option api_key=secret',
    ];
    expect(await pinOf(line.join(' '))).toStrictEqual({
      type: 'model',
      provider: 'openai',
      model: 'm',
      api_base: 'https://proxy.invalid/v1',
      openai_api: 'chat',
      temperature: 0,
      top_p: 0.9,
      top_k: -1,
      max_tokens: 9,
      frequency_penalty: -0.5,
      presence_penalty: 1,
      seed: 3,
      reasoning_effort: 'none',
      tool_choice: 'required',
      provider_options: { min_p: 0.1, service_tier: 'flex', api_key: '[redacted]' },
    });
  });

  it("stays the same when limits or a local server's port change", async () => {
    expect(
      await pinOf('--agent compatible:m --api-base http://localhost:1 --retries 0 --request-timeout 9'),
    ).toEqual(await pinOf('--agent compatible:m --api-base http://127.0.0.1:2/v1'));
  });

  it('names the responses API for OpenAI itself, and no sampling for an agent with no model', async () => {
    expect(await pinOf('--agent openai:m')).toMatchObject({ openai_api: 'responses' });
    expect(await pinOf('--agent static --temperature 1')).toEqual({ type: 'static' });
  });
});

describe('prices', () => {
  it.each([
    ['{"models": {"a:b": {"input": 1}}}', 'models.a:b.output: is missing'],
    ['{"models": {"a:b": {"input": 1, "output": 1, "cached": 1}}}', '"cached"'],
    ['{"format": 2, "models": {}}', 'later vulntrial'],
    ['{', 'not valid JSON'],
  ])('are refused in %s', (content, message) =>
    expect(readPrices(priceFile(content))).rejects.toThrow(message),
  );

  it('rise for the whole request past a long prompt', () => {
    const price = { input: 1, output: 2, long_prompt: { above: 1000, input: 3, output: 5 } };
    const cost = (input: number) => costUsd({ input, cachedInput: 500, cacheWrite: 0, output: 100 }, price);
    expect([cost(1000), cost(1001)]).toEqual([0.0012, 0.003503]);
  });
});

it("has upstream's runners", () => {
  expect(runnerPreset('vllm_qwen_3_5')).toEqual({
    provider: 'compatible',
    settings: { topP: 0.95, presencePenalty: 1.5, topK: 20 },
  });
  expect(runnerPreset('vllm_antares').provider).toBe('antares');
  expect(() => runnerPreset('tgi')).toThrow('vllm, vllm_qwen_3_5, vllm_gemma_4, vllm_antares');
});

it('loads no SDK until an agent needs it', async () => {
  const hook = `export function resolve(name, context, next) {
    if (/ai-sdk|modelcontextprotocol/.test(name)) throw new Error('loaded ' + name);
    return next(name, context);
  }`;
  const script = `(await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    const agents = await import(${JSON.stringify(packagePath('dist/agents/index.js'))});
    await agents.createToolAgent(agents.parseAgentSpec('compatible:m'), { apiBase: 'http://127.0.0.1:1' })
      .catch((error) => console.log(error.message));`;
  const output = await programOutput(process.execPath, ['--input-type=module', '--eval', script]);
  expect(output).toBe('loaded @ai-sdk/openai-compatible\n');
});

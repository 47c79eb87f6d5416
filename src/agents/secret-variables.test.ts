import { afterEach, expect, test, vi } from 'vitest';
import { agentPin, parseAgentSpec } from './index.js';

const KEY = 'made-up-0123456789abcdef';
const pin = (spec: string) => () => agentPin(parseAgentSpec(spec), {});

afterEach(() => vi.unstubAllEnvs());

test('a command that holds a key is refused, without showing the key', () => {
  expect(pin(`command:OPENAI_API_KEY=${KEY} agent`)).toThrow('value of OPENAI_API_KEY,');
  expect(pin(`sarif:scan --token "${KEY}"`)).toThrow('value of --token,');
  expect(pin('command:agent https://me:pw@example.invalid/v1')).toThrow('password');
  vi.stubEnv('MY_KEY', KEY);
  expect(pin(`command:agent -k ${KEY}`)).toThrow(/^(?!.*made-up).*value of MY_KEY,/);
  vi.stubEnv('AWS_BEARER_TOKEN_BEDROCK', 'other-0123456789abcdef');
  expect(pin('command:agent -k other-0123456789abcdef')).toThrow('value of AWS_BEARER_TOKEN_BEDROCK,');
});

test.each(['agent --api-key "$MY_KEY"', 'API_KEY=EMPTY agent', 'agent --token settings-for-run-2026.json'])(
  'the command %s holds none',
  (command) => expect(pin(`command:${command}`)).not.toThrow(),
);

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InputError } from '../errors/index.js';
import { PROVIDERS, parseAgentSpec } from './index.js';

it.each([
  ['static', { type: 'static' }],
  ['baseline:bm25', { type: 'baseline', name: 'bm25' }],
  [
    'compatible:hf.co/org/model:Q4_K_M',
    { type: 'model', provider: 'compatible', model: 'hf.co/org/model:Q4_K_M' },
  ],
  ['sarif:scan --rules p:all .', { type: 'sarif', command: 'scan --rules p:all .' }],
  ['command:agent --at http://localhost:1', { type: 'command', command: 'agent --at http://localhost:1' }],
  ['command:A=b agent', { type: 'command', command: 'A=b agent' }],
  ['fast=static', { type: 'static' }],
  ['My agent = sandboxed:A=b agent', { type: 'sandboxed', script: 'A=b agent' }],
  ['cc=claude-code:m', { type: 'sandboxed', program: 'claude-code', provider: 'anthropic', model: 'm' }],
  ['codex:m', { type: 'sandboxed', program: 'codex', provider: 'openai', model: 'm' }],
])('reads %s', (text, spec) => expect(parseAgentSpec(text)).toEqual({ ...spec, text }));

it.each([
  ['gpt-5', 'openai:MODEL'],
  ['', 'unknown kind'],
  ['static:x', 'unknown kind'],
  ['openai:', 'model id is missing'],
  ['codex:', 'model id is missing'],
  ['=static', 'the name before'],
  ['a/b=static', 'the name before'],
  ['command: ', 'command is missing'],
  ['baseline:best', 'largest, bm25, abstain, oracle'],
])('refuses %j', (text, hint) => expect(() => parseAgentSpec(text)).toThrow(hint));

it('keeps any model id whole', () => {
  const id = fc.stringMatching(/^[\w:/.@-]+$/);
  fc.assert(
    fc.property(fc.constantFrom(...PROVIDERS), id, (provider, model) => {
      expect(parseAgentSpec(` ${provider}:${model}\n`)).toEqual({
        type: 'model',
        text: `${provider}:${model}`,
        provider,
        model,
      });
    }),
  );
});

it('refuses any text as bad input, or gives a spec that its own text gives again', () => {
  const word = fc.constantFrom(
    ...PROVIDERS,
    'static',
    'baseline',
    'bm25',
    'command',
    'sarif',
    '__proto__',
    ':',
    ' ',
  );
  fc.assert(
    fc.property(fc.string({ unit: word, maxLength: 4 }), (text) => {
      let spec: ReturnType<typeof parseAgentSpec>;
      try {
        spec = parseAgentSpec(text);
      } catch (error) {
        return void expect(error).toBeInstanceOf(InputError);
      }
      expect(parseAgentSpec(spec.text)).toEqual(spec);
    }),
    { numRuns: 1000 },
  );
});

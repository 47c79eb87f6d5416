import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { scratch } from '../../../testing/index.js';
import { cacheGraphs } from '../../graphs/cache-graphs.js';
import { parseDetectorSpec } from '../detector-spec.js';
import { detectorPython } from './python-environment.js';

afterEach(() => vi.unstubAllEnvs());

it('takes a method by name, with its defaults or with settings', () => {
  expect(parseDetectorSpec('codet5')).toMatchObject({
    name: 'codet5',
    settings: { model: 'Salesforce/codet5-base', epochs: 10 },
  });
  expect(parseDetectorSpec('small=linevul:model=./a:b=c,learning_rate=1e-4,layers=0')).toMatchObject({
    name: 'small',
    method: 'linevul',
    settings: { model: './a:b=c', learning_rate: 0.0001, layers: 0, max_tokens: 512 },
  });
});

it.each([
  ['devign:model=x', /devign has no setting "model".*max_nodes/],
  ['devign:constructor=1', /has no setting/],
  ['reveal:epochs', /epochs of reveal is ""/],
  ['deepdfa:epochs=0', /epochs of deepdfa is "0". Give a whole number of at least 1/],
  ['deepdfa:epochs=1.5', /whole number/],
  ['linevul:learning_rate=fast', /a number above 0/],
  ['linevul:model=', /a model's name or folder/],
  ['tokens:epochs=1', /is no detector/],
])('refuses %s', (spec, message) => {
  expect(() => parseDetectorSpec(spec)).toThrow(message);
});

it('says what it will install before it starts, and what it needs if it cannot', async () => {
  vi.stubEnv('PATH', scratch());
  const said: string[] = [];
  await expect(detectorPython(undefined, (line) => said.push(line))).rejects.toThrow(
    /python3 of version 3\.11/,
  );
  await expect(cacheGraphs(['int f() {}'], ({ stage }) => said.push(stage))).rejects.toThrow(
    /Maven and a JDK/,
  );
  expect(said).toEqual([
    expect.stringMatching(/^installing torch==.*transformers==.*torch-geometric==.*6 GB/),
    expect.stringMatching(/^installing Joern/),
  ]);
});

it("refuses a user's Python that lacks the libraries", async () => {
  const python = join(process.env.VULNTRIAL_TEST_TOOLS as string, 'python-checks/bin/python');
  await expect(detectorPython(python, () => {})).rejects.toThrow(
    /--python .* must be 3\.11 or later, with torch==/,
  );
});

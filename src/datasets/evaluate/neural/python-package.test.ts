import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packagePath, readAsset } from '../../../host/index.js';
import { scratch } from '../../../testing/index.js';

const tools = process.env.VULNTRIAL_TEST_TOOLS as string;

function check(program: string, args: string[], cwd = packagePath('assets/detectors')) {
  const { status, stdout, stderr } = spawnSync(join(tools, 'python-checks/bin', program), args, { cwd });
  return { status, output: `${stdout}${stderr}` };
}

const TYPE_CHECK = [
  ...['check', '--error-on-warning', '--output-format', 'concise'],
  ...['--python', join(tools, 'python-checks'), '--extra-search-path', join(tools, 'detector-libraries')],
];

it.each([
  ['ruff', ['check', '--no-cache']],
  ['ruff', ['format', '--check', '--no-cache']],
  ['ty', TYPE_CHECK],
])('passes %s %j', (program, args) => {
  const { status, output } = check(program, args);
  expect(status, output).toBe(0);
});

it('is checked against the real types of its three libraries', () => {
  const wrong = [
    'import torch, transformers',
    'from torch_geometric.nn import RGCNConv',
    'torch.nn.Linear("wide", 1)',
    'transformers.T5Config().to_json_file()',
    'RGCNConv("wide", 1, 1)',
  ];
  const { output } = check('ty', TYPE_CHECK, scratch({ 'wrong.py': wrong.join('\n') }));
  const aboutArguments = output.split('\n').filter((line) => /error\[\w+-argument/.test(line));
  expect(aboutArguments.map((line) => line.split(':')[1])).toEqual(['3', '4', '5']);
});

it('pins what it requires, and names no host', () => {
  const pins = readAsset('detectors/constraints.txt').trim().split('\n');
  expect(pins).toEqual(expect.arrayContaining(readAsset('detectors/requirements.txt').trim().split('\n')));
  for (const pin of pins) expect(pin).toMatch(/^[\w-]+==[\w.]+( ; [^/]+)?$/);
});

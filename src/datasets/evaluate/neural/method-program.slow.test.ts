import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { keepDetectorTools } from '../../testing/detector-tools.js';
import { methodProgram } from './method-program.js';
import { detectorPython } from './python-environment.js';

/** Starts the real program, with a method that only prints how PyTorch is set up. That needs no GPU. */
const PRINT_SETUP = `
import json, os, runpy, sys, types, torch
sys.modules["vulntrial_detectors.linevul"] = types.SimpleNamespace(train=lambda *_: print(json.dumps({
    "deterministic": torch.are_deterministic_algorithms_enabled(),
    "unorderedAttention": torch.backends.cuda.mem_efficient_sdp_enabled()
        and torch.is_deterministic_algorithms_warn_only_enabled(),
    "workspace": os.environ.get("CUBLAS_WORKSPACE_CONFIG"),
})))
runpy.run_module("vulntrial_detectors")`;

it('trains with the settings that PyTorch needs to repeat on CUDA', async () => {
  keepDetectorTools();
  const python = await detectorPython(undefined, () => {});
  const { argv, env } = methodProgram({ method: 'linevul', settings: {} }, python, () => {});
  const train = ['train', '--train', '/dev/null', '--valid', '/dev/null', '--model', '.', '--seed', '1'];
  const args = ['-c', PRINT_SETUP, ...argv.slice(argv.indexOf('linevul')), ...train];
  const { status, stdout, stderr } = spawnSync(python.path, args, {
    env: { ...process.env, ...env },
    encoding: 'utf8',
  });
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    deterministic: true,
    unorderedAttention: false,
    workspace: ':4096:8',
  });
});

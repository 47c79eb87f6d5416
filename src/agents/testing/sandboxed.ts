import { expect } from 'vitest';
import { readRun, readTrace } from '../../runs/index.js';
import type { Json } from './wire-requests.js';

/** A shell command by which a sandboxed agent calls one of its MCP tools. */
export function callTool(name: string, input: object) {
  const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
  return `echo '${JSON.stringify(request)}' | "$VULNTRIAL_MCP_COMMAND"`;
}

/** The one trial of a run, and its trace. */
export async function onlyTrial(outDir: string, track: Json): Promise<{ trial: Json; events: Json[] }> {
  const { trials } = await readRun(outDir, track);
  expect(trials).toHaveLength(1);
  const [trial] = trials as Json[];
  return { trial, events: await readTrace(outDir, trial.id) };
}

import type { Tool, ToolAgent } from '../../agents/index.js';
import { readAsset } from '../../host/index.js';
import { createLocalGate } from '../../runs/index.js';

export interface Question {
  /** The system prompt's file in `assets/repair/forge`. */
  brief: string;
  user: string;
  /** The first hands the answer in, and keeps it. */
  tools: [Tool, ...Tool[]];
  maxTurns: number;
  signal?: AbortSignal;
}

export async function askModel(
  agent: ToolAgent,
  { brief, user, tools, maxTurns, signal }: Question,
): Promise<void> {
  await agent.run(
    {
      ...{ user, tools, maxTurns },
      system: readAsset(`repair/forge/${brief}`).trim(),
      reminder: { text: `Hand your answer in with ${tools[0].name}.`, limit: 2 },
    },
    { signal: signal ?? new AbortController().signal, gate: createLocalGate(), record() {}, notify() {} },
  );
}

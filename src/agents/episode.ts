import { z } from 'zod';
import type { Sandbox, SandboxBackend, SandboxSpec } from '../sandbox/index.js';
import type { ToolError, TraceEvent } from './trace.js';

export interface ToolReply {
  text: string;
  error?: ToolError;
  /** The episode is over, as after a submission. */
  ends?: boolean;
}

export interface Tool<Schema extends z.ZodType = z.ZodType> {
  name: string;
  description: string;
  schema: Schema;
  /** What the agent did wrong is a reply with `error`. A throw is the harness's failure and voids the trial. */
  run(input: z.output<Schema>): Promise<ToolReply> | ToolReply;
}

export function defineTool<Schema extends z.ZodType>(tool: Tool<Schema>): Tool {
  return tool;
}

/** Where an agent with a shell of its own works. */
export interface Workplace {
  backend: SandboxBackend;
  /** Its working folder is the tree. It must hold no answer. */
  spec: SandboxSpec;
  /** Folders that go first on PATH. */
  path?: string;
  /** For a track whose answer is the tree: takes it from the sandbox once the agent has ended. */
  collect?(sandbox: Sandbox): Promise<void>;
}

/** What a result says of an agent that worked with its own shell. */
export const sandboxedMarkSchema = z.object({
  protocol: z.literal('sandboxed'),
  /** Of a program that is known by name. */
  agent_version: z.string().optional(),
});

/** One agent's work on one task, the same for every track. */
export interface Episode {
  system: string;
  user: string;
  tools: Tool[];
  maxTurns: number;
  /** A turn with no tool call gets `text`, until `limit` come in a row. Left out, the first ends the episode. */
  reminder?: { text: string; limit: number };
  /** For a sandboxed agent alone. Left out, it works in an empty folder. */
  workplace?: Workplace;
}

export interface EpisodeContext {
  signal: AbortSignal;
  /** Takes each event as it happens, so that a trial that fails keeps its trace and its cost. */
  record(event: TraceEvent): void;
  /** Tells the user now, as of a retry. */
  notify(message: string): void;
  gate: ModelGate;
}

export const STOP_REASONS = ['finished', 'silent', 'out-of-turns', 'context-exceeded', 'refused'] as const;

export interface EpisodeResult {
  /** `finished`: a tool ended it. `silent`: the agent stopped calling tools. `refused`: the model or its provider declined. */
  stop: (typeof STOP_REASONS)[number];
  turns: number;
  /** Time in the model and the tools, without waits for a rate limit or a free place. */
  agentMs: number;
}

/** An agent that works through tools: a model in our loop, or an outside program over MCP. */
export interface ToolAgent {
  /** False for an outside program, which could reach more than its tools. */
  confined: boolean;
  /** Set for an agent with a shell of its own, which needs no terminal. */
  sandboxed?: z.infer<typeof sandboxedMarkSchema>;
  /** Throws if the agent never got to act, which leaves the trial unscored. */
  run(episode: Episode, context: EpisodeContext): Promise<EpisodeResult>;
}

/** The limits that all trials of a run share, on one machine or many. */
export interface ModelGate {
  /** Waits for a free place at the provider and resolves to its release. Throws StopRunError past the cost limit. */
  enter(provider: string, signal: AbortSignal): Promise<() => void>;
  charge(usd: number): Promise<void>;
  /** The run has a cost limit, so a model with no price must not be asked. */
  limitsCost?: boolean;
}

export interface GateLimits {
  maxCostUsd?: number;
  /** Requests under way at once, by provider; `*` stands for the rest. */
  concurrency?: Record<string, number>;
}

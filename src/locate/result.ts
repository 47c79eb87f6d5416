import { z } from 'zod';
import { STOP_REASONS } from '../agents/index.js';
import { CLOSED_BOOK } from '../memory/index.js';

export const PHASES = ['a', 'b'] as const;
/** A asks of the vulnerable snapshot, B of the patched one. */
export type Phase = (typeof PHASES)[number];

const effortSchema = z.object({
  stop: z.enum(STOP_REASONS),
  turns: z.number(),
  tool_calls: z.number(),
  /** Null for an imported trial, as upstream does not record it. */
  tool_errors: z.number().nullable(),
  /** The commands that were charged, refused ones included. */
  commands: z.number(),
  /** 0 for an agent that does not use our terminal. */
  command_budget: z.number(),
  command_mix: z.record(z.string(), z.number()),
  agent_ms: z.number(),
});
export type Effort = z.infer<typeof effortSchema>;

const featuresSchema = z.object({
  /** The one with the most source bytes. */
  language: z.string().nullable(),
  languages: z.number(),
  files: z.number(),
  source_files: z.number(),
  test_files: z.number(),
  folders: z.number(),
  bytes: z.number(),
  source_bytes: z.number(),
  median_source_bytes: z.number(),
  max_depth: z.number(),
  mean_depth: z.number(),
  /** The share of source bytes in the five largest source files. */
  concentration: z.number(),
});
export type RepositoryFeatures = z.infer<typeof featuresSchema>;

/** What happened in a trial. Its scores follow from this, by `scoreTrial`. */
export const locateResultSchema = z.object({
  /** `vulntrial`, `vulntrial-functions` or `upstream`, with `+assist`, `+permissive` and `+sandboxed` where they applied. */
  protocol: z.string(),
  /** Of a coding agent that is known by name. */
  agent_version: z.string().optional(),
  /** A closed-book trial has the labels of phase A, and belongs to neither phase. */
  phase: z.enum([...PHASES, CLOSED_BOOK]),
  case: z.object({
    project: z.string(),
    cwe: z.array(z.string()),
    ecosystem: z.string().optional(),
    severity: z.string().optional(),
    year: z.number().optional(),
    /** As YYYY-MM-DD. Only a closed-book trial records it. */
    fix_date: z.string().optional(),
  }),
  /** In phase B, only the labels that the case declares. */
  labels: z.array(z.string()),
  /** The labels that the fix created. */
  created_labels: z.array(z.string()),
  audited_labels: z.array(z.string()).optional(),
  /** `none` was declared; `silent` is an agent that never submitted, and `effort.stop` says why. */
  answer: z.enum(['files', 'none', 'silent']),
  submitted: z.array(z.string()),
  confidence: z.number().optional(),
  /** Only from an agent that works through tools. */
  effort: effortSchema.optional(),
  confined: z.boolean(),
  setup_ms: z.number(),
  agent_ms: z.number(),
  /** Absent from an imported trial. */
  snapshot: z
    .object({
      digest: z.string(),
      /** Paths whose content the clone lacked. */
      missing: z.array(z.string()),
      /** What `baseline:largest` submits here. */
      largest: z.array(z.string()),
      features: featuresSchema,
    })
    .optional(),
});
export type LocateResult = z.infer<typeof locateResultSchema>;

/** What it takes to read or import trials, without the code that runs them. */
export const STORED_LOCATE = { name: 'locate', resultSchema: locateResultSchema };

import { z } from 'zod';
import { defineTool, type Tool } from '../../agents/index.js';
import type { SourceOptions } from '../../cases/index.js';
import { planSchema } from '../model/plan.js';
import { formatAuditSummary } from '../outcomes.js';
import type { SessionOptions } from '../session.js';
import { requestsFrom } from '../source/requests.js';
import { rationalesSchema, refusing, TRY_DESCRIPTION } from './agent-controller.js';
import { formatFeedback } from './feedback.js';
import { decideSession, formatOpened, type OpenedAudit, openAudit, tryPlan } from './outside-controller.js';

/** `audit open`, `try` and `decide` as tools, for `vulntrial mcp`. */
export function auditTools(
  outDir: string,
  options: SessionOptions & { source?: SourceOptions } = {},
): Tool[] {
  const session = z.string().describe('The folder that audit_open printed.');
  return [
    defineTool({
      name: 'audit_open',
      description:
        'Binds the functions of a fix commit on both sides, and returns their changes, a session and the start of a plan.',
      schema: z.object({
        repo: z.string().optional().describe('A URL, a path or owner/name.'),
        fix: z.string().optional().describe('The fix commit.'),
        instances: z
          .string()
          .optional()
          .describe('In place of both: the path of a JSON Lines file of instances.'),
      }),
      run: (target) =>
        refusing(async () => {
          const opened: OpenedAudit[] = [];
          for (const request of await requestsFrom(target, options.source))
            opened.push(await openAudit(outDir, request, options));
          return { text: formatOpened(opened) };
        }),
    }),
    defineTool({
      name: 'audit_try',
      description: TRY_DESCRIPTION,
      schema: z.object({ session, plan: planSchema }),
      run: (input) =>
        refusing(async () => ({ text: formatFeedback(await tryPlan(input.session, input.plan, options)) })),
    }),
    defineTool({
      name: 'audit_decide',
      description:
        'Has the harness compute each verdict, and write the evidence packages and outcomes.jsonl.',
      schema: z.object({ session, rationales: rationalesSchema }),
      run: (input) =>
        refusing(async () => ({ text: formatAuditSummary((await decideSession(input.session, input)).own) })),
    }),
  ];
}

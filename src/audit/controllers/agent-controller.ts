import { z } from 'zod';
import { defineTool, type Episode, type ToolReply } from '../../agents/index.js';
import { InputError } from '../../errors/index.js';
import { readAsset } from '../../host/index.js';
import { planSchema, rationaleSchema } from '../model/plan.js';
import type { AuditSession } from '../session.js';
import { briefing } from './briefing.js';
import { feedback, formatFeedback, formatStandings, standings } from './feedback.js';

export const DEFAULT_ATTEMPTS = 12;
const TURNS_PER_ATTEMPT = 6;
const TERMINAL = { timeoutMs: 30_000, maxOutputBytes: 16_000 };

export const TRY_DESCRIPTION =
  'Runs one experiment on the vulnerable and the fixed revision, and on hybrids of them. Returns the three levels, the logs, and what each verdict still lacks.';

export const rationalesSchema = z
  .array(rationaleSchema)
  .default([])
  .describe('One for each label that you ask to have corrected.');

/** The rules that every controller with a model is given. */
export function auditMethod(): string {
  return readAsset('audit/method.md');
}

/** A plan or a rationale that the harness refuses is the agent's to mend. */
export async function refusing(act: () => Promise<ToolReply>): Promise<ToolReply> {
  try {
    return await act();
  } catch (error) {
    if (error instanceof InputError) return { error: 'refused', text: error.message };
    throw error;
  }
}

/** A model's, or an outside program's, work on one commit. */
export async function auditEpisode(
  session: AuditSession,
  maxAttempts: number,
  { sandboxed = false } = {},
): Promise<Episode> {
  const attemptsLeft = (): number => Math.max(0, maxAttempts - session.record.attempts.length);
  const terminal = defineTool({
    name: 'terminal',
    description:
      'Runs a shell command in a throwaway copy of the vulnerable revision, to read it. Nothing here is evidence.',
    schema: z.object({ command: z.string().min(1) }),
    async run({ command }) {
      const { bench } = await session.lab();
      const result = await bench.inSandbox({ build: bench.pristine, mode: 'overlay' }, (shell) =>
        shell(command, TERMINAL),
      );
      const text = `${result.stdout}${result.stderr}${result.truncated ? '\n[cut short]' : ''}\n[exit code ${result.exitCode}]`;
      return result.limit === 'time' ? { error: 'timeout', text } : { text };
    },
  });
  const attempt = defineTool({
    name: 'audit_try',
    description: TRY_DESCRIPTION,
    schema: planSchema,
    run: (plan) =>
      refusing(async () => {
        if (attemptsLeft() === 0)
          return { error: 'budget', text: `All ${maxAttempts} attempts are used. Call audit_decide.` };
        const text = formatFeedback(await feedback(session, await session.attempt(plan)));
        return { text: `${text}\nAttempts left: ${attemptsLeft()}` };
      }),
  });
  const decide = defineTool({
    name: 'audit_decide',
    description: 'Has the harness compute each verdict from the evidence and your rationales.',
    schema: z.object({
      rationales: rationalesSchema,
      final: z.boolean().default(true).describe('False shows the verdicts and lets you go on.'),
    }),
    run: ({ rationales, final }) =>
      refusing(async () => {
        for (const rationale of rationales) session.argue(rationale);
        return { text: formatStandings(standings(session)), ends: final };
      }),
  });
  return {
    system: auditMethod(),
    user: [await briefing(session), ...earlierWork(session), `You have ${attemptsLeft()} attempts.`].join(
      '\n\n',
    ),
    tools: sandboxed ? [attempt, decide] : [terminal, attempt, decide],
    workplace: sandboxed ? (await session.lab()).bench.workplace : undefined,
    maxTurns: TURNS_PER_ATTEMPT * (maxAttempts + 1),
    reminder: { text: 'Call audit_try with a plan, or audit_decide to end.', limit: 2 },
  };
}

/** What a trial that was interrupted had reached. */
function earlierWork(session: AuditSession): string[] {
  const tried = session.record.attempts.map(
    ({ number, plan, stop }) => `Attempt ${number}, ${stop}: ${plan.input}`,
  );
  return tried.length > 0
    ? [['## Attempts so far', ...tried, formatStandings(standings(session))].join('\n')]
    : [];
}

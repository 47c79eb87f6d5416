import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { auditMethod } from '../../audit/controllers/agent-controller.js';
import { formatFeedback } from '../../audit/controllers/briefing.js';
import { formatOpened } from '../../audit/controllers/outside-controller.js';
import {
  decideAudit,
  formatAuditSummary,
  type OpenedAudit,
  openAudit,
  planSchema,
  rationaleSchema,
  tryPlan,
} from '../../audit/index.js';
import { requestsFrom } from '../../audit/source/requests.js';
import { errorMessage, InputError } from '../../errors/index.js';
import { parseJson, parseWith, readText } from '../../host/index.js';
import { withInterrupt } from '../interrupt.js';
import { type SandboxFlags, sandboxChoiceFrom } from '../options/sandbox.js';
import { sourceOptionsFrom } from '../options/source.js';
import { EXIT, type JsonFlag, printNote, printResult } from '../output.js';
import { type TargetFlags, targetsOf } from './run.js';

export async function open(flags: TargetFlags): Promise<void> {
  const options = { source: sourceOptionsFrom(flags), sandbox: sandboxChoiceFrom(flags) };
  const sessions: OpenedAudit[] = [];
  for (const request of await requestsFrom(await targetsOf(flags), options.source))
    sessions.push(await openAudit(flags.out, request, options));
  const method = auditMethod();
  printResult(flags, { method, sessions }, () => [method, ...sessions.map(formatOpened)].join('\n\n'));
}

export async function attempt(
  session: string,
  flags: SandboxFlags & JsonFlag & { plan: string; file?: string[] },
): Promise<void> {
  const written = parseJson(planSchema, await readText(flags.plan), flags.plan);
  const added = Object.fromEntries(await Promise.all((flags.file ?? []).map(addedFile)));
  const plan = parseWith(planSchema, { ...written, files: { ...written.files, ...added } }, '--file');
  const reply = await withInterrupt((signal) =>
    tryPlan(session, plan, { sandbox: sandboxChoiceFrom(flags), signal, notify: printNote }),
  );
  printResult(flags, reply, formatFeedback);
}

async function addedFile(pair: string): Promise<[string, { base64: string }]> {
  const [, path, source] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
  if (!path || !source)
    throw new InputError(`--file ${pair}: write PATH=SOURCE, such as poc/input.bin=crash.bin`);
  const base64 = await readFile(source, 'base64').catch((cause: unknown) => {
    throw new InputError(`--file ${pair}: ${errorMessage(cause)}`, { cause });
  });
  return [path, { base64 }];
}

export async function decide(
  session: string,
  flags: JsonFlag & { rationale?: string; name: string },
): Promise<void> {
  const oneOrMany = z.preprocess((value) => [value].flat(), z.array(rationaleSchema));
  const rationales = flags.rationale
    ? parseJson(oneOrMany, await readText(flags.rationale), flags.rationale)
    : [];
  const summary = await decideAudit(session, { rationales, name: flags.name });
  if (summary.failures.some(({ agent }) => agent === flags.name)) process.exitCode = EXIT.incomplete;
  printResult(flags, summary, formatAuditSummary);
}

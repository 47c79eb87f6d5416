import { readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { z } from 'zod';
import { auditMethod } from '../../audit/controllers/agent-controller.js';
import { formatFeedback } from '../../audit/controllers/feedback.js';
import { decideSession, formatOpened } from '../../audit/controllers/outside-controller.js';
import {
  formatAuditSummary,
  type OpenedAudit,
  openAudit,
  planSchema,
  rationaleSchema,
  tryPlan,
} from '../../audit/index.js';
import { PLAN_LIMITS } from '../../audit/model/plan.js';
import { requestsFrom } from '../../audit/source/requests.js';
import { errorMessage, InputError } from '../../errors/index.js';
import { filesIn, packagePath, parseJson, parseWith, readText } from '../../host/index.js';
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
  const guide = `How to write a plan, and what each outcome needs: ${packagePath('skills/vulntrial-audit/SKILL.md')}`;
  printResult(flags, { method: auditMethod(), sessions }, () => `${formatOpened(sessions)}\n${guide}`);
}

export async function attempt(
  session: string,
  flags: SandboxFlags & JsonFlag & { plan: string[]; file?: string[] },
): Promise<void> {
  const fields: Record<string, unknown> = {};
  for (const path of flags.plan)
    Object.assign(fields, parseJson(z.record(z.string(), z.unknown()), await readText(path), path));
  // Null takes back a field of an earlier file.
  const given = Object.entries(fields).filter(([, value]) => value !== null);
  const written = parseWith(planSchema, Object.fromEntries(given), flags.plan.join(' with '));
  const added = Object.fromEntries((await Promise.all((flags.file ?? []).map(addedFiles))).flat());
  const plan = parseWith(planSchema, { ...written, files: { ...written.files, ...added } }, '--file');
  const reply = await withInterrupt((signal) =>
    tryPlan(session, plan, { sandbox: sandboxChoiceFrom(flags), signal, notify: printNote }),
  );
  printResult(flags, reply, formatFeedback);
}

async function addedFiles(pair: string): Promise<[string, { base64: string }][]> {
  const [, path, source] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
  if (!path || !source)
    throw new InputError(`--file ${pair}: write PATH=SOURCE, such as poc/input.bin=crash.bin`);
  try {
    const names = (await stat(source)).isDirectory() ? await filesIn(source) : [''];
    if (names.length > PLAN_LIMITS.files)
      throw new InputError(`a plan adds at most ${PLAN_LIMITS.files} files`);
    const files: [string, { base64: string }][] = [];
    for (const name of names)
      files.push([posix.join(path, name), { base64: await readFile(join(source, name), 'base64') }]);
    return files;
  } catch (cause) {
    throw new InputError(`--file ${pair}: ${errorMessage(cause)}`, { cause });
  }
}

export async function decide(
  session: string,
  flags: JsonFlag & { rationale?: string; name: string; keepBuilds?: boolean },
): Promise<void> {
  const oneOrMany = z.preprocess((value) => [value].flat(), z.array(rationaleSchema));
  const rationales = flags.rationale
    ? parseJson(oneOrMany, await readText(flags.rationale), flags.rationale)
    : [];
  const { own: summary } = await decideSession(session, { ...flags, rationales });
  if (summary.failures.length > 0) process.exitCode = EXIT.incomplete;
  printResult(flags, summary, formatAuditSummary);
}

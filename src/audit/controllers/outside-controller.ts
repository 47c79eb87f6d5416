import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import type { SourceOptions } from '../../cases/index.js';
import { parseJson, readText, removeTree, writeJson } from '../../host/index.js';
import { clearTrials, executeRun, trialId, withRunLock } from '../../runs/index.js';
import { type Plan, type Rationale, rationaleSchema } from '../model/plan.js';
import { type AuditSummary, assertOutcomesReplaceable, writeOutcomes } from '../outcomes.js';
import { AuditSession, type SessionOptions } from '../session.js';
import type { AuditRequest } from '../source/requests.js';
import { auditTrack, concludeAudit, PROTOCOL_PIN, trialKeyOf } from '../track.js';
import { briefing, type Feedback, feedback, type Standing, standings } from './briefing.js';

// `audit open`, `try` and `decide`: each is a process of its own, and the session's folder joins them.

const DEFAULT_NAME = 'outside';

export interface OpenedAudit {
  session: string;
  /** A copy of the vulnerable revision, to read. */
  tree: string | null;
  briefing: string;
  standings: Standing[];
}

/** Opening a commit again gives the same session, with its attempts. */
export async function openAudit(
  outDir: string,
  request: AuditRequest,
  options: SessionOptions & { source?: SourceOptions },
): Promise<OpenedAudit> {
  await assertOutcomesReplaceable(outDir);
  const dir = resolve(outDir, 'sessions', trialId(trialKeyOf(request, DEFAULT_NAME)));
  return withRunLock(dir, async () => {
    const known = existsSync(join(dir, 'record/binding.json'));
    const session = known
      ? await AuditSession.load(dir, options)
      : await AuditSession.create(dir, request, { ...options, inRun: true });
    const tree = session.measurable.length > 0 ? join(dir, 'tree') : null;
    if (tree && !existsSync(tree)) {
      const { bench } = await session.lab();
      await cp(join(bench.pristine, 'src'), tree, { recursive: true, verbatimSymlinks: true });
    }
    return { session: dir, tree, briefing: await briefing(session), standings: standings(session) };
  });
}

async function inSession<Result>(
  dir: string,
  options: SessionOptions,
  use: (session: AuditSession) => Promise<Result>,
): Promise<Result> {
  // Loading first keeps a mistyped path from becoming a folder.
  await AuditSession.load(dir, options);
  return withRunLock(dir, async () => {
    const session = await AuditSession.load(dir, options);
    const path = join(dir, 'rationales.json');
    if (existsSync(path))
      for (const one of parseJson(z.array(rationaleSchema), await readText(path), path)) session.argue(one);
    return use(session);
  });
}

export function tryPlan(dir: string, plan: Plan, options: SessionOptions = {}): Promise<Feedback> {
  return inSession(dir, options, async (session) => feedback(session, await session.attempt(plan)));
}

/** Stores the session's packages in its run folder. It may be called again, after more attempts or with other rationales. */
export function decideAudit(
  dir: string,
  { rationales = [], name = DEFAULT_NAME }: { rationales?: Rationale[]; name?: string } = {},
): Promise<AuditSummary> {
  return inSession(dir, {}, async (session) => {
    for (const rationale of rationales) session.argue(rationale);
    await writeJson(join(dir, 'rationales.json'), [...session.rationales.values()]);
    const outDir = resolve(dir, '../..');
    const { repo, fix_sha, labels } = session.record.binding;
    const key = trialKeyOf({ repo, fix: fix_sha, labels }, name);
    await assertOutcomesReplaceable(outDir);
    const plan = { settings: {}, pins: PROTOCOL_PIN, trials: [{ key, input: { repo, fix: fix_sha } }] };
    await clearTrials({ track: auditTrack, plan, outDir }, (other) => trialId(other) === trialId(key));
    const track: typeof auditTrack = {
      ...auditTrack,
      open: async () => ({
        run: (_trial, context) => concludeAudit(session, context, { agent: name, confined: false }),
      }),
    };
    await executeRun({ track, outDir, plan });
    const summary = await writeOutcomes(outDir);
    if (standings(session).every(({ missing }) => missing.length === 0)) await removeTree(join(dir, 'work'));
    return summary;
  });
}

export function formatOpened({ session, tree, briefing }: OpenedAudit): string {
  return `${briefing}\nSession: ${session}${tree ? `\nThe vulnerable revision, to read: ${tree}` : ''}`;
}

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import type { SourceOptions } from '../../cases/index.js';
import { parseJson, programOutput, readText, removeTree, writeAtomic, writeJson } from '../../host/index.js';
import { clearTrials, executeRun, readRun, trialId, withRunLock } from '../../runs/index.js';
import { type Plan, type Rationale, rationaleSchema } from '../model/plan.js';
import {
  type AuditSummary,
  assertOutcomesReplaceable,
  summarizeAuditRun,
  writeOutcomes,
} from '../outcomes.js';
import { AuditSession, type SessionOptions } from '../session.js';
import type { AuditRequest } from '../source/requests.js';
import { auditTrack, concludeAudit, PROTOCOL_PIN, trialKeyOf } from '../track.js';
import { briefing, shortBriefing } from './briefing.js';
import { type Feedback, feedback, formatStandings, type Standing, standings } from './feedback.js';
import { type StarterPlan, starterOf } from './starter-plan.js';

// `audit open`, `try` and `decide`: each is a process of its own, and the session's folder joins them.

const DEFAULT_NAME = 'outside';

export interface OpenedAudit {
  session: string;
  /** A copy of the vulnerable revision, to read. */
  tree: string | null;
  /** The short form. The session's `briefing.md` has each function whole. */
  briefing: string;
  /** Also in the session's `start.json`. */
  start: StarterPlan | null;
  attempts: number;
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
      await programOutput('cp', ['-RP', join(bench.pristine, 'src'), tree]);
    }
    const start = await writeStarter(session);
    await writeAtomic(join(dir, 'briefing.md'), `${await briefing(session)}\n`);
    const short = shortBriefing(session);
    await writeAtomic(join(dir, 'summary.md'), `${short}\n`);
    const attempts = session.record.attempts.length;
    return { session: dir, tree, briefing: short, start, attempts, standings: standings(session) };
  });
}

async function writeStarter(session: AuditSession): Promise<StarterPlan | null> {
  const starter = await starterOf(session);
  if (!starter) return null;
  await writeJson(join(session.dir, 'start.json'), starter.plan);
  await writeJson(join(session.dir, 'builds.json'), starter.builds);
  return starter.plan;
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
  return inSession(dir, options, async (session) => {
    const attempt = await session.attempt(plan);
    const reply = await feedback(session, attempt);
    if (reply.mended) await writeStarter(session);
    return reply;
  });
}

interface DecideOptions {
  rationales?: Rationale[];
  name?: string;
  /** For a controller that will make more attempts. */
  keepBuilds?: boolean;
}

/**
 * Stores the session's packages in its run folder, and summarises that folder. It may be called again,
 * after more attempts or with other rationales.
 */
export async function decideAudit(dir: string, options: DecideOptions = {}): Promise<AuditSummary> {
  return (await decideSession(dir, options)).folder;
}

/** The same, with a summary of this session alone beside the folder's. */
export function decideSession(
  dir: string,
  { rationales = [], name = DEFAULT_NAME, keepBuilds = false }: DecideOptions,
): Promise<{ folder: AuditSummary; own: AuditSummary }> {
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
    const folder = await writeOutcomes(outDir);
    for (const copy of keepBuilds ? [] : ['work', 'tree']) await removeTree(join(dir, copy));
    const run = await readRun(outDir, auditTrack);
    const trials = run.trials.filter(({ id }) => id === trialId(key));
    return { folder, own: await summarizeAuditRun(outDir, { ...run, trials, pending: [], damaged: [] }) };
  });
}

const SESSION_FILES = `In a session's folder:
  summary.md            each label's changes
  briefing.md           each function whole, and the whole diff
  start.json            the start of a plan, with the detected build
  builds.json           other ways to build
  tree/                 the vulnerable revision, to read
  record/source/fixed/  the changed files after the fix`;

/** One session with its changes, or a few lines for each of several. */
export function formatOpened(all: OpenedAudit[]): string {
  const blocks = all.map(({ session, briefing: text, attempts, standings: labels }) => {
    const place = `Session: ${session}`;
    if (all.length > 1) return [place, ...labels.map((one) => `  ${one.function}`)].join('\n');
    return [text, '', ...(attempts > 0 ? [formatStandings(labels)] : []), place].join('\n');
  });
  return [...blocks, SESSION_FILES].join('\n');
}

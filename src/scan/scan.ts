import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import {
  addUsage,
  type GateLimits,
  NO_USAGE,
  parseAgentSpec,
  type TraceEvent,
  type Usage,
} from '../agents/index.js';
import { errorMessage } from '../errors/index.js';
import { withTempDir } from '../host/index.js';
import type { Answer, Tree } from '../locate/locators/locator.js';
import { openLocators, usesTools } from '../locate/locators/open-locators.js';
import { questionOf } from '../locate/locators/question.js';
import { type LocatorSettings, withLocateDefaults } from '../locate/settings.js';
import { createLocalGate } from '../runs/index.js';
import { acceptorOf, type ScanBaseline } from './baseline.js';
import type { Candidate } from './candidate.js';
import { changedSince } from './changed-since.js';
import { isCredentialFile } from './credential-file.js';
import { type Finding, findingMaker } from './finding.js';
import { foldCopies } from './fold-copies.js';
import { type Skipped, withoutMissingLibraries } from './missing-libraries.js';
import { namedWeaknesses, type Scope, weaknessesToScan } from './scope.js';
import { foldWeaknesses, worthReading } from './shorten.js';
import { makeShownCopy, type ShownCopy } from './shown-copy.js';
import { openSources } from './sources.js';
import { readWorkingTree, type WorkingTree } from './working-tree.js';

export interface ScanOptions extends Partial<LocatorSettings> {
  /** `static` if left out. */
  agent?: string;
  cwe?: string[];
  scope?: Scope;
  /** Report only files that changed since this git ref. */
  since?: string;
  /** The best so many files for each weakness, in place of those that the agent would submit. */
  top?: number;
  baseline?: ScanBaseline;
  gate?: GateLimits;
  signal?: AbortSignal;
  notify?(message: string): void;
}

export interface ScanReport {
  format: 1;
  agent: string;
  /** The scanned folder's path within its repository. */
  prefix: string;
  files: number;
  cwes: string[];
  /** Of `cwes`, those that were left out because the project cannot have them. */
  skipped: Skipped[];
  /** Best first. */
  findings: Finding[];
  /** Findings that the baseline accepts, which are left out. */
  accepted: number;
  /** Files that no agent was shown. */
  withheld: string[];
  /** Where secrets were struck from what a model was shown. */
  struck: ShownCopy['struck'];
  /** Weaknesses that got no answer. With any, the scan is incomplete. */
  errors: { cwe: string; error: string }[];
  /** Of `errors`, those that the model or its provider declined. */
  refused: number;
  usage: Usage;
}

const QUESTIONS_AT_ONCE = 4;

type Reply = { cwe: string; answer: Answer } | { cwe: string; error: string; refused?: boolean };

/** Asks one agent about a working tree. */
export async function scan(path: string, options: ScanOptions = {}): Promise<ScanReport> {
  const { agent = 'static', baseline, since } = options;
  const whole = await readWorkingTree(path);
  const tree = { ...whole, files: whole.files.filter((file) => !isCredentialFile(file.path)) };
  const cwes = weaknessesToScan(options, tree.files).map(({ id }) => id);
  const changed = since === undefined ? undefined : await changedSince(tree, since);
  const asked = changed?.size === 0 ? [] : cwes;
  const { replies, withheld, struck, usage } = await ask(agent, tree, asked, options);

  const sources = openSources(tree);
  const named = candidatesOf(replies, tree, options);
  const { kept, skipped } = await withoutMissingLibraries(named, sources);
  const short = foldWeaknesses(worthReading(await foldCopies(kept, tree, sources), sources));
  const inChange = short.filter(({ path, copies }) =>
    [path, ...copies].some((file) => changed?.has(file) ?? true),
  );
  const found = await pLimit(1).map(inChange, findingMaker(sources, tree.prefix));
  const isAccepted = acceptorOf(baseline);
  const findings = found
    .filter((judged) => !isAccepted(judged))
    .map(({ finding }) => finding)
    .sort((a, b) => b.score - a.score);
  const unanswered = replies.filter((reply) => 'error' in reply);
  return {
    format: 1,
    agent,
    prefix: tree.prefix,
    files: tree.files.length,
    cwes,
    skipped,
    findings,
    accepted: found.length - findings.length,
    withheld: [...whole.files.map((file) => file.path).filter(isCredentialFile), ...withheld].sort(),
    struck,
    errors: unanswered.map(({ cwe, error }) => ({ cwe, error })),
    refused: unanswered.filter(({ refused }) => refused).length,
    usage,
  };
}

function candidatesOf(
  replies: Reply[],
  tree: WorkingTree,
  { cwe: ids, top, notify }: ScanOptions,
): Candidate[] {
  const present = new Set(tree.files.map(({ path }) => path));
  const named = new Set(namedWeaknesses(ids).map(({ id }) => id));
  return replies.flatMap((reply) => {
    if ('error' in reply) return [];
    const { cwe } = reply;
    const { files, others = [] } = reply.answer;
    const chosen = top === undefined ? files : [...files, ...others].slice(0, top);
    return chosen.flatMap((file, rank) => {
      if (!present.has(file.path)) {
        notify?.(`${cwe}: the agent named ${file.path}, which is not a scanned file, so it is left out.`);
        return [];
      }
      const isPresumed = file.sink !== undefined && top === undefined && !named.has(cwe);
      // For a weakness that nobody named, words alone are noise.
      if (isPresumed && !file.sink) return [];
      // A model gives an order but no scores.
      return { score: 1 / (rank + 1), ...file, cwe, isPresumed, otherCwes: [], copies: [] };
    });
  });
}

function ask(
  agent: string,
  { dir, files }: WorkingTree,
  cwes: string[],
  options: ScanOptions,
): Promise<ShownCopy & { replies: Reply[]; usage: Usage }> {
  return withTempDir(async (shown) => {
    const spec = parseAgentSpec(agent);
    const locators = openLocators(withLocateDefaults({ ...options, sarifByCwe: true }));
    try {
      const locator = await locators.get(agent);
      const looksAround = (usesTools(spec) || spec.type === 'sarif') && cwes.length > 0;
      const copy = looksAround
        ? await makeShownCopy({ dir, files }, shown, usesTools(spec) ? 'model' : 'analyser')
        : { files, withheld: [], struck: [] };
      // The ranker that assists a model quotes lines to it, so it reads the copy too.
      const root = looksAround ? shown : dir;
      const read: Tree['read'] = (path) => readFile(join(root, path));
      const tree: Tree = { dir: root, files: copy.files, read, shownDir: async () => shown };
      const present = new Set(files.map(({ path }) => path));
      let usage = NO_USAGE;
      const context = {
        signal: options.signal ?? new AbortController().signal,
        gate: createLocalGate(options.gate),
        notify: options.notify ?? (() => {}),
        record(event: TraceEvent): void {
          if ('usage' in event && event.usage) usage = addUsage(usage, event.usage);
        },
      };
      async function answerAll(some: string[]): Promise<Reply[]> {
        const questions = some.map((cwe) => questionOf([cwe]));
        const answers = await locator.answer(tree, questions, context);
        return answers.map((answer, index) => {
          const cwe = some[index] ?? '';
          if (answer.files.length > 0 && !answer.files.some(({ path }) => present.has(path)))
            return { cwe, error: `the agent named no scanned file; its first was ${answer.files[0]?.path}` };
          if (answer.type !== 'silent') return { cwe, answer };
          const stop = answer.effort?.stop;
          return { cwe, error: `the agent gave no answer (${stop})`, refused: stop === 'refused' };
        });
      }
      // A model's answers are paid for one by one, so one failure must not lose the others.
      const answerOne = (cwe: string): Promise<Reply[] | Reply> =>
        answerAll([cwe]).catch((error) => ({ cwe, error: errorMessage(error) }));
      const replies = usesTools(spec)
        ? await pLimit(QUESTIONS_AT_ONCE).map(cwes, answerOne)
        : await answerAll(cwes);
      return { ...copy, replies: replies.flat(), usage };
    } finally {
      await locators.close();
    }
  });
}

import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { pathRole } from '../../code/index.js';
import { removeTree } from '../../host/index.js';
import type { Experiment } from '../lab/instrumentation.js';
import type { Recorder } from '../lab/recorder.js';
import { isInert } from '../model/binding.js';
import type { Plan } from '../model/plan.js';
import { unitsOf } from '../source/compose-tree.js';
import type { Call } from './calls.js';
import { chooseEntries, type Entry } from './choose-entries.js';
import { callsOfTarget, narrowed, writtenTargets } from './find-targets.js';
import { aimedAt, dictionaryOf } from './fix-spans.js';
import { type Lead, planOfLead } from './found-plans.js';
import { type Fuzzed, SearchBench, type Start } from './search-bench.js';
import { type Seed, samplesOf } from './seeds.js';
import { stockSeeds } from './stock-seeds.js';
import { mainSourceOf, ownTargets, publicHeaders, type Target, type Tree, targetFiles } from './targets.js';

export interface SearchRequest {
  /** Builds the variants of `plan`, and counts as no attempt. */
  recorder: Recorder;
  /** Without `call`, its build has to come from `withTargets`. */
  plan: Experiment;
  tree: Tree;
  /** The one entry point to search through. Left out: the search looks for entry points. */
  call?: Call;
  /** Tried before the project's samples. */
  seeds: Seed[];
  /** For all runs together. Linking, choosing entry points and measuring what is found come on top. */
  seconds: number;
  /** Measures a plan, and says what to do next. */
  measure(plan: Plan, lead: Lead): Promise<Next>;
}

/**
 * `cover` asks only for a run of the inputs that reach the changed functions.
 * `hybrids` are trees to search in place of the vulnerable side, each as the units of the fix that it has. A fault
 * that several edits each prevent is none's alone, but a hybrid with one function reverted has only that one's faults.
 */
export type Next = 'stop' | 'cover' | { hybrids: string[][] };

const MAX_PROGRAMS = 8;
const MAX_REACHING_INPUTS = 8;
/** Of the other faults that the fix leaves, this many are measured. Each takes several builds. */
const MAX_ON_BOTH_SIDES = 2;
const MAX_WITNESSES = 5;
const LEAST_SECONDS = 2;
/** Of a fuzz target's time, plain libFuzzer gets at most this much. */
const PLAIN_SHARE = 1 / 3;
const CPU_LIMIT = { factor: 8, leastMs: 60 };

/** Looks for inputs that show the commit's fault, and has each of them measured. */
export async function searchLeads(request: SearchRequest): Promise<void> {
  const { recorder, plan } = request;
  const { lab } = recorder;
  if (!(await recorder.buildVulnerable())) return;
  const dir = await mkdtemp(join(lab.bench.dir, 'search-'));
  try {
    const vulnerable = recorder.subject('vulnerable');
    await SearchBench.open({ lab, plan, dir, vulnerable }, (bench) => new Search(request, bench).run());
  } finally {
    await removeTree(dir);
  }
}

class Search {
  private readonly changed: string[];
  private readonly seen = new Set<string>();
  private readonly staged = new Set<string>();
  private readonly explored = new Set<Call>();
  /** What is measured only once the search is over, the least doubtful kinds first. */
  private readonly postponed: Lead[] = [];
  private targets: Target[] = [];
  private witnesses = 0;
  private secondsLeft: number;

  constructor(
    private readonly request: SearchRequest,
    private readonly bench: SearchBench,
  ) {
    this.changed = [...new Set(aimedAt(request.recorder.lab.binding).map(({ file }) => file))];
    this.secondsLeft = request.seconds;
  }

  async run(): Promise<void> {
    const { binding, notify } = this.request.recorder.lab;
    const entries = await this.entries();
    if (entries.length === 0)
      return notify('no program or public function takes an input to the changed files');
    if (!(await this.stage('fixed', unitsOf(binding)))) return;
    const isOver = await this.followEach(entries);
    const ofKind = (wanted: Lead['kind']): Lead[] => this.postponed.filter(({ kind }) => kind === wanted);
    // A function whose change is inert may be corrected, so each fault that speaks against that goes on record.
    const blocking = ofKind('both').filter(({ suspect }) => suspect?.changes.every(isInert));
    for (const lead of blocking) await this.measure(lead);
    if (isOver) return;
    const others = ofKind('both').filter((lead) => !blocking.includes(lead));
    const faults = [...ofKind('undefined').slice(0, 1), ...others.slice(0, MAX_ON_BOTH_SIDES)];
    for (const lead of [...faults, ...ofKind('reaching').slice(0, 1)]) {
      if ((await this.measure(lead)) === 'stop') return;
    }
  }

  /** Each entry point gets half of the time that is left, and the last one all of it. True once told to stop. */
  private async followEach(entries: Entry[]): Promise<boolean> {
    for (const [at, entry] of entries.entries()) {
      const share = at === entries.length - 1 ? 1 : 1 / 2;
      if ((await this.follow(entry, this.secondsLeft * share)) === 'stop') return true;
    }
    return false;
  }

  private async entries(): Promise<Entry[]> {
    const { tree, call: given, seeds, recorder } = this.request;
    const { binding, bench, notify } = recorder.lab;
    const hints = [...this.changed, ...aimedAt(binding).map(({ name }) => name)];
    notify('looking for entry points');
    if (!given) {
      const headers = publicHeaders(tree, this.changed, binding.project.split('/').at(-1) ?? '');
      this.targets = [...ownTargets(tree, hints), ...(await writtenTargets(this.bench, headers))];
    }
    const built = await this.bench.stage('vulnerable', recorder.subject('vulnerable'), this.files());
    this.staged.add('vulnerable');
    const known = (given ? [given] : this.targets.flatMap(callsOfTarget)).filter(({ program }) =>
      built.includes(program),
    );
    const programs = built
      .filter((program) => !given && !known.some((call) => call.program === program))
      .sort((a, b) => Number(pathRole(`${a}.c`) === 'test') - Number(pathRole(`${b}.c`) === 'test'))
      .slice(0, MAX_PROGRAMS);
    const samples = samplesOf(join(bench.pristine, 'src'), tree.paths, hints);
    const [likeliest, others] = [samples.slice(0, 2), samples.slice(2)];
    const all = [...seeds, ...likeliest, ...stockSeeds(), ...others];
    const sourceOf = (program: string): string => mainSourceOf(tree, program);
    return chooseEntries(this.bench, { calls: known, programs, sourceOf, seeds: all });
  }

  private files(): Record<string, string> {
    return targetFiles(this.targets, this.request.tree, this.changed);
  }

  /** The name of the variant with these units of the fix, once its programs have the probe. */
  private async stage(wanted: string, applied: string[]): Promise<string | undefined> {
    const { recorder } = this.request;
    const name = await recorder.build(wanted, applied);
    if (name && !this.staged.has(name)) await this.bench.stage(name, recorder.subject(name), this.files());
    if (name) this.staged.add(name);
    return name;
  }

  /** Searches through one entry point, on the vulnerable side and then on the hybrids that its faults call for. */
  private async follow(entry: Entry, share: number): Promise<'stop' | undefined> {
    let spare = this.secondsLeft - share;
    const seeds = entry.map(({ seed }) => seed) as Lead['seeds'];
    const searched = new Set<string>();
    const failing = ['vulnerable'];
    for (let variant = failing[0]; variant !== undefined; variant = failing[0]) {
      const seconds = (this.secondsLeft - spare) / failing.length;
      if (seconds < LEAST_SECONDS && searched.size > 0) return undefined;
      searched.add(variant);
      const leads = this.leadsOf(variant, entry, await this.fuzz(variant, entry, seeds, seconds));
      const prompt = leads.filter(({ kind }) => kind === 'crash' || kind === 'hang');
      this.postponed.push(...leads.filter((lead) => !prompt.includes(lead)));
      if (prompt.length === 0) failing.shift();
      // An entry point that has shown a fault is worth more than those not yet tried.
      else spare = 0;
      for (const lead of prompt) {
        const next = await this.measure(lead);
        const reaching = this.postponed.find(({ kind, call }) => kind === 'reaching' && call === lead.call);
        if (next === 'cover' && reaching) await this.measure(reaching);
        if (next === 'stop' || next === 'cover' || ++this.witnesses === MAX_WITNESSES) return 'stop';
        seeds.push(...lead.inputs.map((content) => ({ name: seeds[0].name, content })));
        const hybrids: string[] = [];
        for (const applied of next.hybrids)
          hybrids.push((await this.stage('hybrid', applied)) ?? 'vulnerable');
        if (hybrids.every((name) => searched.has(name) || failing.includes(name))) continue;
        failing.splice(0, failing.length, ...new Set(hybrids));
        await this.bench.forgetWitnesses();
      }
    }
    return undefined;
  }

  private async fuzz(variant: string, entry: Entry, seeds: Lead['seeds'], seconds: number): Promise<Fuzzed> {
    const { binding, notify } = this.request.recorder.lab;
    const [{ call }] = entry;
    notify(`trying inputs on ${variant}: ${[call.program, ...call.args].join(' ')}`);
    const times = entry.filter(({ ending }) => ending === 'exited').map(({ cpuMs }) => cpuMs);
    const typicalMs = times.sort((a, b) => a - b)[times.length >> 1] ?? 0;
    const began = performance.now();
    const spent = (): number => (performance.now() - began) / 1000;
    const start = { seeds, dictionary: dictionaryOf(binding) };
    const explored = variant === 'vulnerable' ? await this.explore(call, start, seconds) : undefined;
    const fuzzed = await this.bench.fuzz(
      variant,
      { ...start, call, corpus: explored?.corpus },
      {
        seconds: Math.max(LEAST_SECONDS, seconds - spent()),
        cpuLimitMs: Math.max(CPU_LIMIT.leastMs, CPU_LIMIT.factor * typicalMs),
      },
    );
    this.secondsLeft -= spent();
    notify(`tried ${fuzzed.runs} inputs, steered towards the fix`);
    return { ...fuzzed, runs: fuzzed.runs + (explored?.runs ?? 0) };
  }

  /** A fuzz target has its first turn in plain libFuzzer, which is far quicker but ends at any fault. */
  private async explore(
    call: Call,
    start: Start,
    seconds: number,
  ): Promise<{ corpus: string; runs: number } | undefined> {
    const target = this.targets.find(({ program }) => program === call.program);
    if (!target || this.explored.has(call)) return undefined;
    this.explored.add(call);
    const files = targetFiles([narrowed(target, call)], this.request.tree, this.changed);
    const share = Math.min(seconds * PLAIN_SHARE, seconds - LEAST_SECONDS);
    const explored = await this.bench.explore({ program: target.program, files }, start, Math.max(1, share));
    this.request.recorder.lab.notify(`tried ${explored.runs} inputs in plain libFuzzer`);
    return explored;
  }

  /** A lead for each fault that is new, and one for the inputs that reached the changed functions. */
  private leadsOf(variant: string, entry: Entry, { found, reaching, runs }: Fuzzed): Lead[] {
    const [{ call }] = entry;
    const harmless = [
      ...entry
        .filter(({ ending, functions }) => ending === 'exited' && functions > 0)
        .map(({ seed, exitCode }) => ({ content: seed.content, exitsWithZero: exitCode === 0 })),
      ...reaching,
    ];
    const common = {
      call,
      target: this.targets.find(({ program }) => program === call.program),
      control: harmless.find(({ exitsWithZero }) => exitsWithZero) ?? harmless[0],
      seeds: entry.map(({ seed }) => seed) as Lead['seeds'],
      runs,
    };
    const aimed = aimedAt(this.request.recorder.lab.binding);
    const faults = found.flatMap(({ kind, content, neighbour, functionNumber = -1 }) => {
      const identity = `${functionNumber} ${content.toString('base64')}`;
      if (this.seen.has(identity)) return [];
      this.seen.add(identity);
      // What is harmless to a hybrid may not be so to the vulnerable side, where the control runs.
      const control =
        variant === 'vulnerable' ? (neighbour ?? common.control) : (common.control ?? neighbour);
      return { ...common, kind, control, suspect: aimed[functionNumber], inputs: [content] };
    });
    const inputs = reaching.slice(-MAX_REACHING_INPUTS).map(({ content }) => content);
    return inputs.length > 0 ? [...faults, { ...common, kind: 'reaching', inputs }] : faults;
  }

  private measure(lead: Lead): Promise<Next> {
    const { plan, tree } = this.request;
    return this.request.measure(planOfLead(plan, lead, tree, this.changed), lead);
  }
}

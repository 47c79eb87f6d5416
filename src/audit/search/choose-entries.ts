import { type Call, guessCalls, optionsIn, usageInSource, withOneMoreOption } from './calls.js';
import type { Job, Reach, SearchBench } from './search-bench.js';
import { extensionOf, type Seed } from './seeds.js';

/** A call, and its runs on the seeds that came closest to the fix, the closest first. */
export type Entry = [Reach, ...Reach[]];

export interface Candidates {
  /** Calls that are known to read their input. */
  calls: Call[];
  /** Programs for which a call has to be guessed. */
  programs: string[];
  /** The source that holds a program's `main`, or nothing if that is not known. */
  sourceOf(program: string): string;
  /** The most promising first. */
  seeds: Seed[];
}

const MAX_ENTRIES = 3;
const MAX_SEEDS = 24;
/** Of many known calls, this many get all the seeds. */
const MAX_CALLS = 12;
const TRIAL_SEEDS = 3;
const MAX_ADDED_OPTIONS = 2;
const SURVEY_SECONDS = 8;

/** Above 0 if `a` came closer to the fix than `b`. */
function closer(a: Reach, b: Reach): number {
  const inFunctions = ({ edges }: Reach): number => edges.function + edges.line;
  return (
    a.functions - b.functions ||
    a.edges.line - b.edges.line ||
    inFunctions(a) - inFunctions(b) ||
    a.edges.file - b.edges.file
  );
}

const breadth = ({ edges }: Reach): number => edges.elsewhere + edges.file + edges.function + edges.line;
const closestFirst = (a: Reach, b: Reach): number => closer(b, a) || breadth(b) - breadth(a);
const jobsOf = (calls: Call[], seeds: Seed[]): Job[] =>
  seeds.flatMap((seed) => calls.map((call) => ({ call, seed })));

function groups<Key>(reaches: Reach[], keyOf: (reach: Reach) => Key): Entry[] {
  const grouped = new Map<Key, Reach[]>();
  for (const reach of reaches) grouped.set(keyOf(reach), [...(grouped.get(keyOf(reach)) ?? []), reach]);
  return [...grouped.values()].map((group) => group.toSorted(closestFirst) as Entry);
}

/** The calls and seeds that come closest to the fix, as measured on the vulnerable side. */
export async function chooseEntries(
  bench: SearchBench,
  { calls, programs, sourceOf, seeds }: Candidates,
): Promise<Entry[]> {
  const options = new Map<string, string[]>();
  for (const program of programs)
    options.set(program, optionsIn(`${await bench.usageOf(program)}\n${usageInSource(sourceOf(program))}`));
  const trialSeeds = [...new Map(seeds.toReversed().map((seed) => [extensionOf(seed), seed])).values()]
    .sort((a, b) => seeds.indexOf(a) - seeds.indexOf(b))
    .slice(0, TRIAL_SEEDS);
  const emptied = trialSeeds.map(({ name }) => ({ name, content: Buffer.alloc(0) }));
  const guesses = [...options].flatMap(([program, known]) => guessCalls(program, known));
  const trials = await bench.survey(
    jobsOf([...calls, ...guesses], [...trialSeeds, ...emptied]),
    SURVEY_SECONDS,
  );
  const tried = groups(trials, ({ call }) => call).sort(([a], [b]) => closestFirst(a, b));

  const reading = tried.filter(readsItsInput).map(([{ call }]) => call);
  const known = tried.map(([{ call }]) => call).filter((call) => calls.includes(call));
  const guessed = programs.flatMap((program) => {
    const own = reading.filter((call) => call.program === program && !calls.includes(call));
    const simplest = guesses.find((call) => own.includes(call));
    return [...new Set([simplest, own[0]])].filter((call) => call !== undefined);
  });
  const kept = [...guessed, ...known.slice(0, MAX_CALLS)];
  const surveyed = await bench.survey(jobsOf(kept, seeds), SURVEY_SECONDS);

  const entries: Entry[] = [];
  for (const entry of distinct(
    groups(surveyed, ({ call }) => call),
    guessed,
  ).slice(0, MAX_ENTRIES)) {
    const improved = await withBetterOptions(bench, entry, options.get(entry[0].call.program) ?? []);
    entries.push(bestSeeds(improved));
  }
  const anyReaches = entries.some(([{ functions }]) => functions > 0);
  return entries.filter(([{ functions }]) => functions > 0 || !anyReaches).sort(([a], [b]) => closer(b, a));
}

/** A call that runs alike on each seed and on an empty file of its name has read none of them. */
function readsItsInput(runs: Reach[]): boolean {
  return groups(runs, ({ seed }) => seed.name).some((pair) => new Set(pair.map(breadth)).size > 1);
}

/** The closest first. Of a program's guessed calls only one stays: the simplest, unless another reaches more. */
function distinct(entries: Entry[], guessed: Call[]): Entry[] {
  const reachesMore = (a: Reach, b: Reach): number =>
    a.functions - b.functions || Math.sign(a.edges.file) - Math.sign(b.edges.file);
  const isOutdone = ([own]: Entry): boolean =>
    entries.some(([other]) => {
      if (other.call.program !== own.call.program || !guessed.includes(other.call)) return false;
      return (reachesMore(other, own) || guessed.indexOf(own.call) - guessed.indexOf(other.call)) > 0;
    });
  return entries
    .filter((entry) => !guessed.includes(entry[0].call) || !isOutdone(entry))
    .sort(([a], [b]) => closestFirst(a, b));
}

/** Adds options one at a time, while one takes the best seeds into more of the changed functions or lines. */
async function withBetterOptions(bench: SearchBench, first: Entry, options: string[]): Promise<Entry> {
  let entry = first;
  for (let added = 0; added < MAX_ADDED_OPTIONS && options.length > 0; added++) {
    const [best] = entry;
    const jobs = jobsOf(withOneMoreOption(best.call, options), [best.seed]);
    const [better] = (await bench.survey(jobs, SURVEY_SECONDS / 2))
      .filter(({ ending }) => ending === 'exited')
      .filter((run) => run.functions > best.functions || (best.edges.line === 0 && closer(run, best) > 0))
      .sort((a, b) => closer(b, a) || a.call.args.length - b.call.args.length);
    if (!better) break;
    const seeds = bestSeeds(entry).map(({ seed }) => seed);
    entry = groups(await bench.survey(jobsOf([better.call], seeds), SURVEY_SECONDS), () => 0)[0] ?? entry;
  }
  return entry;
}

/** The runs that reach as far as the best one does. One that shows a fault is never left out. */
function bestSeeds([best, ...rest]: Entry): Entry {
  const isAsFar = ({ functions, edges }: Reach): boolean =>
    best.functions > 0 ? functions > 0 : best.edges.file === 0 || edges.file > 0;
  const far = rest.filter(isAsFar);
  const sound = far.filter(({ ending }) => ending === 'exited');
  return [
    best,
    ...sound.slice(0, MAX_SEEDS),
    ...far.filter((run) => !sound.includes(run)).slice(0, MAX_SEEDS),
  ];
}

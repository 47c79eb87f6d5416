import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { TOOLS, TREE } from '../../ecosystems/index.js';
import { sha256 } from '../../host/index.js';
import type { Mount } from '../../sandbox/index.js';
import { buildEnvironment, type Experiment } from '../lab/instrumentation.js';
import type { Subject } from '../lab/measure-run.js';
import type { Laboratory } from '../lab/recorder.js';
import type { Shell } from '../lab/workbench.js';
import { argumentsFor, type Call, readsStandardInput } from './calls.js';
import { spansOf } from './fix-spans.js';
import { extensionOf, type Seed } from './seeds.js';
import { BUILD_SCRIPT } from './targets.js';

const SCRIPTS = `${TOOLS}/native/search`;
/** The host writes the first of these folders and only sandboxes touch the second. */
const GIVEN = '/given';
const SIDES = '/sides';
const STATE = '/tmp/.search';
const WORK = `${STATE}/work`;

const LINKING_MS = 10 * 60_000;
/** Starting a program's probe and following up a fault go on past a search's own time. */
const GRACE_MS = 120_000;
const MAX_PRINTED_BYTES = 64 * 2 ** 20;
/** Unless a seed is longer. */
const LONGEST_INPUT = 2 ** 16;
const HANG_SECONDS = 2;

/** A larger allocation fails, as on a small machine. Otherwise runs would spend their time on clearing memory. */
export const ALLOCATION_LIMIT = 'max_allocation_size_mb=512';

const SANITIZER_OPTIONS = {
  ASAN_OPTIONS: [
    'detect_leaks=0:detect_odr_violation=0:allocator_may_return_null=1:handle_abort=1:handle_sigill=1',
    'malloc_context_size=0:quarantine_size_mb=16:detect_stack_use_after_return=0',
    ALLOCATION_LIMIT,
  ].join(':'),
  UBSAN_OPTIONS: 'print_summary=0',
  LLVM_PROFILE_FILE: '/dev/null',
};

/** What libFuzzer starts from. */
export interface Start {
  seeds: [Seed, ...Seed[]];
  dictionary: string;
}

export interface Job {
  call: Call;
  seed: Seed;
}

/** What one run on a seed came to. */
export interface Reach extends Job {
  ending: 'exited' | 'crashed' | 'ran-away' | 'blocked';
  exitCode: number;
  cpuMs: number;
  /** How many of the changed functions ran. */
  functions: number;
  /** How many edges of the control flow ran, by how close to the fix they are. */
  edges: { elsewhere: number; file: number; function: number; line: number };
}

/** An input that runs changed functions without a fault. */
export interface Harmless {
  content: Buffer;
  exitsWithZero: boolean;
}

export interface Found {
  /** The fix leaves a fault of the kind `both`, and removes the others. */
  kind: 'crash' | 'hang' | 'undefined' | 'both';
  content: Buffer;
  /** For `both`: the changed function that is on its stack, by its place in `aimedAt`. */
  functionNumber?: number;
  /** An input one edit away that runs the same changed functions. */
  neighbour?: Harmless;
}

export interface Fuzzed {
  runs: number;
  found: Found[];
  /** Inputs with no fault that each ran more of the changed functions than any before. */
  reaching: Harmless[];
}

/** Programs that are linked with the probe, and a sandbox in which to run them. Nothing here is evidence. */
export class SearchBench {
  private searches = 0;

  private constructor(
    private readonly lab: Laboratory,
    private readonly plan: Experiment,
    private readonly dir: string,
    private readonly shell: Shell,
  ) {}

  /** `dir` is an empty folder, and `vulnerable` the tree in which the programs run. */
  static async open<Result>(
    { lab, plan, dir, vulnerable }: { lab: Laboratory; plan: Experiment; dir: string; vulnerable: Subject },
    use: (bench: SearchBench) => Promise<Result>,
  ): Promise<Result> {
    await Promise.all([GIVEN, SIDES].map((folder) => mkdir(join(dir, folder))));
    const options = { build: vulnerable.build.dir, mode: 'overlay' as const, mounts: mountsIn(dir) };
    return lab.bench.inSandbox(options, async (shell) => {
      const script = `mkdir -p ${WORK} ${STATE}/findings && sh ${SCRIPTS}/build-tools.sh ${SIDES}`;
      const { exitCode, stderr } = await shell(script, { timeoutMs: LINKING_MS });
      if (exitCode !== 0) throw new Error(`cannot compile the search's tools: ${stderr.trim()}`);
      return use(new SearchBench(lab, plan, dir, shell));
    });
  }

  /** Runs a command in the vulnerable tree, with these files added to it, and gives what it prints. */
  async print(script: string, files: Record<string, string> = {}, ...args: string[]): Promise<string> {
    const env = buildEnvironment(this.plan, { traced: true });
    const request = { timeoutMs: GRACE_MS, maxOutputBytes: MAX_PRINTED_BYTES, env };
    return (await this.shell(`${await this.placing(files)}\n${script}`, request, ...args)).stdout;
  }

  /** Links a variant's programs, and the targets among `files`, with the probe. Gives their paths. */
  async stage(name: string, { build, tree }: Subject, files: Record<string, string>): Promise<string[]> {
    const side = `${SIDES}/${name}`;
    const script = [
      await this.placing(files),
      `sh ${SCRIPTS}/stage-side.sh ${side} "$1" >${side}.log 2>&1`,
      `cp ${await this.give(spansOf(this.lab.binding, tree))} ${side}/spans`,
      `cd ${side}/programs && find . -type f | cut -c3- | sort`,
    ];
    const request = { timeoutMs: LINKING_MS, env: buildEnvironment(this.plan, { traced: true }) };
    const { stdout } = await this.lab.bench.inSandbox(
      { build: build.dir, mode: 'overlay', mounts: mountsIn(this.dir) },
      (shell) => shell(script.join('\n'), request, this.plan.build ?? ':'),
    );
    return stdout.split('\n').filter((path) => /^[^\t]+$/.test(path));
  }

  /** What a program of the vulnerable tree says about its use. */
  usageOf(program: string): Promise<string> {
    const ask = (option: string): string =>
      `timeout 2 "${TREE}/$1" ${option} 2>&1 </dev/null | head -c 30000`;
    return this.print(`cd ${WORK}; ${['--help', '-h', ''].map(ask).join('; ')}`, {}, program);
  }

  /** Runs each job once on the vulnerable side. Those of a program without the changed files are left out. */
  async survey(jobs: Job[], seconds: number): Promise<Reach[]> {
    const sorted = jobs.toSorted((a, b) => a.call.program.localeCompare(b.call.program));
    const paths = new Map<Seed, string>();
    for (const { seed } of sorted) if (!paths.has(seed)) paths.set(seed, await this.give(seed.content));
    const { stdout } = await this.shell(`${SIDES}/survey ${SIDES}/vulnerable ${Math.ceil(seconds)}`, {
      stdin: sorted.map((job) => `${paths.get(job.seed)}\t${textOf(job)}\n`).join(''),
      timeoutMs: seconds * 1000 + GRACE_MS,
      env: SANITIZER_OPTIONS,
    });
    return (stdout.match(/^\d+( -?\d+){8}$/gm) ?? []).flatMap((line) => {
      const job = sorted[Number.parseInt(line, 10)];
      return job ? { ...job, ...parseReach(line) } : [];
    });
  }

  /**
   * Runs a fuzz target of the vulnerable tree in libFuzzer's own process, until its first fault or the time is up.
   * `files` link it as `program`. Gives the sandbox's folder of the inputs that libFuzzer kept, and its count of runs.
   */
  async explore(
    { program, files }: { program: string; files: Record<string, string> },
    { seeds, dictionary }: Start,
    seconds: number,
  ): Promise<{ corpus: string; runs: number }> {
    const corpus = `${STATE}/corpus-${++this.searches}`;
    const options = [
      await this.libFuzzerOptions({ seeds, dictionary }, seconds),
      `-timeout=${HANG_SECONDS} -use_value_profile=1 -close_fd_mask=3 -print_final_stats=1`,
      `-artifact_prefix=${corpus}/`,
    ];
    await this.print(`sh ${BUILD_SCRIPT}`, files);
    const script = [
      `mkdir ${corpus} && cp -t ${corpus} "$@"`,
      `ASAN_OPTIONS=$ASAN_OPTIONS:symbolize=0 UBSAN_OPTIONS=$UBSAN_OPTIONS:symbolize=0 \\`,
      `  ./${program} ${options.join(' ')} ${corpus} 2>&1 </dev/null | tail -n 20`,
    ];
    const request = { timeoutMs: seconds * 1000 + GRACE_MS, env: SANITIZER_OPTIONS };
    const { stdout } = await this.shell(script.join('\n'), request, ...(await this.giveSeeds(seeds)));
    return { corpus, runs: Number(/number_of_executed_units: (\d+)/.exec(stdout)?.[1] ?? 0) };
  }

  /** Searches until it finds a crash or a hang of `failing` that the fixed side is free of, or the time is up. */
  async fuzz(
    failing: string,
    { call, seeds, dictionary, corpus = '' }: Start & { call: Call; corpus?: string },
    { seconds, cpuLimitMs }: { seconds: number; cpuLimitMs: number },
  ): Promise<Fuzzed> {
    const own = `${STATE}/${++this.searches}`;
    const options = await this.libFuzzerOptions({ seeds, dictionary }, seconds);
    const script = [
      `mkdir -p ${own}/seeds ${own}/reaching && cp -t ${own}/seeds "$@" && cd ${own}`,
      `${SIDES}/searcher ${options} -timeout=0 seeds ${corpus} 2>log`,
    ];
    const env = {
      ...SANITIZER_OPTIONS,
      SEARCH_CALL: textOf({ call, seed: seeds[0] }),
      SEARCH_CPU_MS: String(Math.ceil(cpuLimitMs)),
      SEARCH_FAILING: `${SIDES}/${failing}`,
      SEARCH_FIXED: `${SIDES}/fixed`,
      SEARCH_FINDINGS: `${STATE}/findings`,
      SEARCH_REACHING: `${own}/reaching`,
    };
    const { stdout } = await this.shell(
      script.join('\n'),
      { timeoutMs: seconds * 1000 + GRACE_MS, env },
      ...(await this.giveSeeds(seeds)),
    );
    const reaching = [...(await this.filesIn(`${own}/reaching`))];
    return {
      runs: Number(/^runs (\d+)$/m.exec(stdout)?.[1] ?? 0),
      found: foundAmong(await this.filesIn(`${STATE}/findings`)),
      reaching: reaching.map(([name, content]) => ({ content, exitsWithZero: name.startsWith('0') })),
    };
  }

  /** Lets a search of another variant find again what was found of this one. */
  async forgetWitnesses(): Promise<void> {
    await this.print(`cd ${STATE}/findings && rm -f crash-* hang-* undefined-* accepted-* refused-*`);
  }

  private async libFuzzerOptions({ seeds, dictionary }: Start, seconds: number): Promise<string> {
    const longest = Math.max(LONGEST_INPUT, ...seeds.map(({ content }) => content.length));
    return [
      `-seed=${this.searches} -max_total_time=${Math.ceil(seconds)} -max_len=${longest}`,
      `-reload=0 -detect_leaks=0 -dict=${await this.give(dictionary)}`,
    ].join(' ');
  }

  private async giveSeeds(seeds: Seed[]): Promise<Set<string>> {
    const paths = new Set<string>();
    for (const { content } of seeds) paths.add(await this.give(content));
    return paths;
  }

  private async filesIn(folder: string): Promise<Map<string, Buffer>> {
    const listing = await this.print(
      `cd ${folder} && for name in $(ls -tr); do echo "$name $(base64 -w0 "$name")"; done`,
    );
    const files = [...listing.matchAll(/^([\w-]+) (\S*)$/gm)];
    return new Map(files.map(([, name = '', content = '']) => [name, Buffer.from(content, 'base64')]));
  }

  /** The sandbox's path of a file with this content. */
  private async give(content: string | Buffer): Promise<string> {
    const path = `${GIVEN}/${sha256(content).slice(0, 16)}`;
    await writeFile(join(this.dir, path), content);
    return path;
  }

  /** A command that adds these files to the tree. */
  private async placing(files: Record<string, string>): Promise<string> {
    if (Object.keys(files).length === 0) return ':';
    const folder = `${GIVEN}/files-${sha256(JSON.stringify(files)).slice(0, 16)}`;
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(this.dir, folder, path)), { recursive: true });
      await writeFile(join(this.dir, folder, path), text);
    }
    return `cp -R ${folder}/. ${TREE}`;
  }
}

function mountsIn(dir: string): Mount[] {
  return [
    { source: join(dir, GIVEN), target: GIVEN, mode: 'read-only' },
    { source: join(dir, SIDES), target: SIDES, mode: 'writable' },
  ];
}

/** A call in the form that side.c reads. */
function textOf({ call, seed }: Job): string {
  const input = `${WORK}/input${extensionOf(seed)}`;
  const folder = posix.join(TREE, call.folder ?? '.');
  const stdin = readsStandardInput(call) ? input : '/dev/null';
  const words = [posix.join(TREE, call.program), ...argumentsFor(call, input, `${WORK}/output`)];
  return [call.program, input, folder, stdin, ...words].join('\t');
}

function parseReach(line: string): Omit<Reach, keyof Job> {
  const fields = line.split(' ');
  const number = (at: number): number => Number(fields[at]);
  return {
    ending: (['exited', 'crashed', 'ran-away'] as const)[number(1)] ?? 'blocked',
    exitCode: number(2),
    cpuMs: number(3) / 1000,
    functions: BigInt(fields[4] ?? 0)
      .toString(2)
      .replaceAll('0', '').length,
    edges: { elsewhere: number(5), file: number(6), function: number(7), line: number(8) },
  };
}

/** judge.h explains the files' names. A fault that any input showed on the fixed side is not one that the fix removes. */
function foundAmong(files: Map<string, Buffer>): Found[] {
  const named = (prefix: string): { suffix: string; content: Buffer }[] =>
    [...files]
      .filter(([name]) => name.startsWith(`${prefix}-`))
      .map(([name, content]) => ({ suffix: name.slice(prefix.length + 1), content }));
  const neighbourOf = (site: string): Harmless | undefined => {
    const content = files.get(`accepted-${site}`) ?? files.get(`refused-${site}`);
    return content && { content, exitsWithZero: files.has(`accepted-${site}`) };
  };
  const removed = (['crash', 'hang', 'undefined'] as const).flatMap((kind) =>
    named(kind)
      .filter(({ suffix }) => !files.has(`outlasting-${suffix}`))
      .map(({ suffix, content }) => ({ kind, content, neighbour: neighbourOf(suffix) })),
  );
  const left = [...named('within'), ...named('below').filter(({ suffix }) => !files.has(`within-${suffix}`))];
  return [
    ...removed,
    ...left.map(({ suffix, content }) => ({
      kind: 'both' as const,
      content,
      functionNumber: Number.parseInt(suffix, 16),
    })),
  ];
}

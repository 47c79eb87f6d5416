import { join } from 'node:path';
import { measuringOfTree } from '../../ecosystems/index.js';
import { EVIDENCE_FORMAT } from '../../formats/index.js';
import { canonicalJson } from '../../host/index.js';
import { type Attempt, type Run, runsOf } from '../model/attempt.js';
import { type Binding, SIDES } from '../model/binding.js';
import { type ComposedTree, type Composition, composeTree, type TreeFile } from '../source/compose-tree.js';
import type { SourceFile } from '../source/read-fix.js';
import { buildTree, digestsOf, type Reuse } from './build-tree.js';
import type { Experiment } from './instrumentation.js';
import { type Measured, measureRun, type RunOptions, type Subject } from './measure-run.js';
import { withoutRunInputs } from './run-inputs.js';
import { treeViews } from './tree-view.js';
import type { Workbench } from './workbench.js';

export interface AttemptRequest {
  number: number;
  origin: Attempt['driver'];
  plan: Experiment;
  driver: Map<string, TreeFile>;
}

export interface Laboratory {
  bench: Workbench;
  binding: Binding;
  sources: SourceFile[];
  /** Where the project's builds keep work for each other. Replay has none, and so builds everything. */
  cacheDir?: string;
  notify(message: string): void;
}

/** An attempt, and the files that it refers to by their paths in a package. */
export interface AttemptRecord {
  attempt: Attempt;
  files: Map<string, TreeFile>;
}

/** Builds and runs the variants of one attempt, and keeps all that they print. */
export class Recorder {
  readonly attempt: Attempt;
  altered = false;
  lastBuildLog = '';
  private readonly start = performance.now();
  private readonly folder: string;
  private readonly files = new Map<string, TreeFile>();
  private readonly subjects = new Map<string, Subject>();
  private readonly composition: Composition;
  private readonly viewOf: ReturnType<typeof treeViews>;

  constructor(
    readonly lab: Laboratory,
    readonly request: AttemptRequest,
  ) {
    const { number, origin, plan, driver } = request;
    this.folder = `attempts/${number}`;
    this.composition = { binding: lab.binding, sources: lab.sources, driver, carryBuild: true };
    this.viewOf = treeViews(join(lab.bench.pristine, 'src'), this.composition);
    this.attempt = {
      format: EVIDENCE_FORMAT,
      number,
      driver: origin,
      plan,
      driver_files: [],
      toolchain: lab.bench.toolchain,
      variants: [],
      hybrids: [],
      runs: [],
      stop: 'completed',
      duration_ms: 0,
    };
  }

  /** The fix's build files know its new tests, and may also name sources that the parent cannot use. */
  async buildVulnerable(): Promise<boolean> {
    if (await this.build('vulnerable', [])) return true;
    this.composition.carryBuild = false;
    return (await this.build('vulnerable', [])) !== undefined;
  }

  /** The name of the variant that has these units of the fix, if it builds. Equal trees are one variant. */
  async build(
    wanted: string,
    applied: string[],
    edit?: (tree: ComposedTree) => Promise<ComposedTree>,
  ): Promise<string | undefined> {
    const composed = composeTree(this.composition, new Set(applied));
    const tree = (await edit?.(composed)) ?? composed;
    const isSide = (SIDES as readonly string[]).includes(wanted);
    const toBuild = this.lab.bench.sharesSource ? tree : withoutRunInputs(tree);
    const identity = canonicalJson(digestsOf(toBuild));
    const twin = isSide
      ? undefined
      : [...this.subjects].find(([, { build }]) => canonicalJson(build.digests) === identity)?.[0];
    let name = twin ?? wanted;
    if (!twin) {
      for (let serial = 2; !isSide && this.subjects.has(name); serial++) name = `${wanted}-${serial}`;
      this.lab.notify(`attempt ${this.request.number}: building ${name}`);
      const build = await buildTree(this.lab.bench, this.request.plan, toBuild, this.reuse());
      this.lastBuildLog = build.log;
      this.subjects.set(name, { build, tree, view: this.viewOf(tree) });
      this.altered ||= build.exitCode === 0 && build.altered;
      this.attempt.variants = this.attempt.variants.filter((variant) => variant.name !== name);
      this.attempt.variants.push({
        name,
        files: Object.fromEntries(
          [...tree.files].map(([path, file]) => [path, file && this.keepFile(name, path, file)]),
        ),
        built: build.exitCode === 0 && !build.altered,
        build_exit_code: build.exitCode,
        build_log: this.keepLog(`${name}.build`, build.log),
        ...(build.failure && { build_failure: build.failure }),
      });
    }
    return this.attempt.variants.find((variant) => variant.name === name)?.built ? name : undefined;
  }

  /** A variant that `build` has made. */
  subject(variant: string): Subject {
    return this.subjects.get(variant) as Subject;
  }

  async repeat(variant: string, times: number): Promise<Run[]> {
    for (let done = runsOf(this.attempt, variant).length; done < times; done++) {
      const options = { command: this.request.plan.run, traced: done === 0 };
      if ((await this.run(variant, 'attack', options)).unobserved) break;
    }
    return runsOf(this.attempt, variant);
  }

  async run(variant: string, input: Run['input'], options: RunOptions): Promise<Measured> {
    const measured = await measureRun(this.lab.bench, this.request.plan, this.subject(variant), options);
    const { logText, collected: _, unobserved: reason, ...observed } = measured;
    if (reason) {
      const earlier = this.attempt.unobserved ?? [];
      const log = this.keepLog(`${variant}.unobserved.${earlier.length + 1}`, logText);
      this.attempt.unobserved = [...earlier, { variant, reason, log }];
      return measured;
    }
    const serial = runsOf(this.attempt, variant, input).length + 1;
    const log = this.keepLog(`${variant}.${input}.${serial}`, logText);
    this.attempt.runs.push({ variant, input, log, ...observed });
    return measured;
  }

  finish(stop: Attempt['stop']): AttemptRecord {
    const elapsedMs = Math.round(performance.now() - this.start);
    const { driver } = this.request;
    for (const [path, file] of driver) this.files.set(`${this.folder}/driver/${path}`, file);
    const attempt = { ...this.attempt, driver_files: [...driver.keys()], stop, duration_ms: elapsedMs };
    return { attempt, files: this.files };
  }

  private reuse(): Reuse {
    const { cacheDir: projectDir, binding } = this.lab;
    const { origin, plan, driver } = this.request;
    const driverPaths = [...driver.keys()];
    const isPlain = measuringOfTree(binding.ecosystem)?.building?.isPlainPlan?.(plan, driverPaths) ?? false;
    const sharing = origin !== 'agent' || isPlain;
    const cache =
      projectDir === undefined ? undefined : { projectDir, revision: binding.parent_sha, sharing };
    return { driverPaths, cache };
  }

  /** A file that the package holds already is referred to, not copied. */
  private keepFile(variant: string, path: string, file: TreeFile): string {
    if (this.request.driver.get(path)?.content.equals(file.content)) return `${this.folder}/driver/${path}`;
    const source = this.lab.sources.find((one) => one.path === path && one.content.equals(file.content));
    if (source) return `source/${source.side}/${path}`;
    this.files.set(`${this.folder}/variants/${variant}/${path}`, file);
    return `${this.folder}/variants/${variant}/${path}`;
  }

  private keepLog(name: string, text: string): string {
    const path = `${this.folder}/logs/${name}.log`;
    this.files.set(path, { content: Buffer.from(text), executable: false });
    return path;
  }
}

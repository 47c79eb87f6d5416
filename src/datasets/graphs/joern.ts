import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { SetupError } from '../../errors/index.js';
import { packagePath, programOutput, readAsset, withTempDir } from '../../host/index.js';
import { installOnce } from '../install-once.js';
import type { ParsedFunction } from './parsed-function.js';

const COPY_DEPENDENCIES = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';
/** The heap is fixed, so that whether a function gets a graph does not depend on the machine. */
const JAVA_OPTIONS = ['-Xmx2g', '-Xss16m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];
const BATCH_TIMEOUT_MS = 300_000;
const ERROR_TAIL_CHARACTERS = 1000;

export function installJoern(announce: (line: string) => void): Promise<string> {
  const [pom, source] = ['detectors/joern/pom.xml', 'detectors/joern/ExportGraphs.java'];
  return installOnce(
    {
      pins: [readAsset(pom), readAsset(source)],
      contents: "Joern's C and C++ front end (90 MB, with Maven)",
      needs: 'It needs Maven and a JDK of version 17 or later on PATH.',
      async install(dir) {
        const jars = join(dir, 'jars');
        const project = ['--batch-mode', '--quiet', '--file', packagePath('assets', pom)];
        await programOutput('mvn', [...project, COPY_DEPENDENCIES, `-DoutputDirectory=${jars}`]);
        const classes = ['--release', '17', '-proc:none', '-cp', join(jars, '*'), '-d', dir];
        await programOutput('javac', [...classes, packagePath('assets', source)]);
      },
    },
    announce,
  );
}

interface Running {
  child: ChildProcessWithoutNullStreams;
  lines: AsyncIterator<string>;
  /** The end of its errors, once it has ended. */
  errors: Promise<string>;
}

/** One Java process for many batches, since its start costs as much as a thousand functions. */
export class Joern {
  readonly #home: string;
  #running: Running | undefined;

  constructor(home: string) {
    this.#home = home;
  }

  /** The functions in these files, which are pairs of name and text. A file that breaks Joern has none. */
  async parse(files: readonly (readonly [string, string])[]): Promise<ParsedFunction[]> {
    if (files.length === 0) return [];
    const functions = await withTempDir((dir) => {
      for (const [name, text] of files) writeFileSync(join(dir, name), text);
      return this.#parseFolder(dir);
    });
    if (functions || files.length === 1) return functions ?? [];
    const half = Math.ceil(files.length / 2);
    return [...(await this.parse(files.slice(0, half))), ...(await this.parse(files.slice(half)))];
  }

  async close(): Promise<void> {
    this.#running?.child.kill('SIGKILL');
    await this.#running?.errors;
    this.#running = undefined;
  }

  /** Undefined if Joern fails on the folder or does not finish. */
  async #parseFolder(dir: string): Promise<ParsedFunction[] | undefined> {
    this.#running ??= this.#start();
    const { child, lines, errors } = this.#running;
    const timer = setTimeout(() => child.kill('SIGKILL'), BATCH_TIMEOUT_MS);
    try {
      child.stdin.write(`${dir}\n`);
      const answer: string[] = [];
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        if (line.value === 'done') return answer.map((json) => JSON.parse(json));
        if (line.value === 'failed') return undefined;
        answer.push(line.value);
      }
    } finally {
      clearTimeout(timer);
    }
    // An end that we did not cause says nothing about the functions, so it must not reach the cache.
    if (!child.killed)
      throw new SetupError(
        `Joern ended early. It needs Java 17 or later and 2 GB of memory.\n${await errors}`,
      );
    await this.close();
    return undefined;
  }

  #start(): Running {
    const classes = [this.#home, join(this.#home, 'jars', '*')].join(delimiter);
    const child = spawn('java', [...JAVA_OPTIONS, '-cp', classes, 'ExportGraphs']);
    let tail = '';
    const keep = (text: unknown): void => {
      tail = `${tail}${text}`.slice(-ERROR_TAIL_CHARACTERS);
    };
    child.on('error', keep).stderr.on('data', keep);
    child.stdin.on('error', () => {});
    return {
      child,
      lines: createInterface({ input: child.stdout })[Symbol.asyncIterator](),
      errors: new Promise((resolve) => child.on('close', () => resolve(tail.trim()))),
    };
  }
}

import type { Call } from './calls.js';
import { INPUT } from './calls.js';
import { callOf } from './function-calls.js';
import { prototypesIn } from './prototypes.js';
import type { SearchBench } from './search-bench.js';
import { headerProbe, LINK_SCRIPT, OWN_FOLDER, type Target, targetFiles } from './targets.js';

const MAX_FUNCTIONS = 80;
const DEFINED = `find . -type f \\( -name '*.o' -o -name '*.a' -o -name '*.so*' \\) -exec nm --defined-only {} + | awk '$2 == "T" { print $3 }'`;

/** A target for each header that declares functions to which an input can be given. */
export async function writtenTargets(bench: SearchBench, headers: string[]): Promise<Target[]> {
  if (headers.length === 0) return [];
  const defined = new Set((await bench.print(DEFINED)).split('\n').filter(Boolean));
  const targets: Target[] = [];
  const covered = new Set<string>();
  for (const header of headers) {
    const source = `${OWN_FOLDER}/header.c`;
    const files = { ...targetFiles([], { paths: [], read: () => '' }, []), [source]: headerProbe(header) };
    const declared = prototypesIn(await bench.print(`sh ${LINK_SCRIPT} - ${source}`, files));
    // A build that leaves no object files says nothing of what is defined.
    const usable = declared.filter(({ name }) => defined.size === 0 || defined.has(name));
    const calls = usable
      .filter(({ name }) => !covered.has(name))
      .flatMap((prototype) => callOf(prototype, usable) ?? [])
      .slice(0, MAX_FUNCTIONS);
    for (const { name } of calls) covered.add(name);
    const program = `${OWN_FOLDER}/target-${targets.length + 1}`;
    if (calls.length > 0) targets.push({ type: 'written', program, header, calls });
  }
  return targets;
}

/** A written target takes the number of its function after the input. */
export function callsOfTarget(target: Target): Call[] {
  const { program } = target;
  if (target.type === 'own') return [{ program, args: [INPUT] }];
  return target.calls.map((_, at) => ({ program, args: [INPUT, String(at)] }));
}

/** The target as evidence has it: with only the function that this call chose. */
export function narrowed(target: Target, { args }: Call): Target {
  if (target.type === 'own') return target;
  return { ...target, calls: target.calls.slice(Number(args[1]), Number(args[1]) + 1) };
}

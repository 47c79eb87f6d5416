import type { Experiment } from '../lab/instrumentation.js';
import { RUN_INPUTS } from '../lab/run-inputs.js';
import type { BoundFunction } from '../model/binding.js';
import type { Plan } from '../model/plan.js';
import { type Call, commandFor, INPUT } from './calls.js';
import { narrowed } from './find-targets.js';
import { ALLOCATION_LIMIT, type Found, type Harmless } from './search-bench.js';
import { extensionOf, type Seed } from './seeds.js';
import { type Target, type Tree, targetFiles } from './targets.js';

/** What a search has for one experiment. */
export interface Lead {
  /** `reaching` inputs run the changed functions and showed no fault. */
  kind: Found['kind'] | 'reaching';
  /** For a fault on both sides: a changed function on its stack. */
  suspect?: BoundFunction;
  call: Call;
  target: Target | undefined;
  inputs: Buffer[];
  control: Harmless | undefined;
  seeds: [Seed, ...Seed[]];
  runs: number;
}

const ORIGINS: Record<Lead['kind'], string> = {
  crash: 'a minimised input that crashed the vulnerable side and not the fixed one',
  hang: 'a minimised input on which the vulnerable side did not end, and the fixed one did',
  undefined: 'a minimised input with undefined behaviour in a changed function, which the fixed side lacked',
  both: 'an input that failed on the fixed side too, in or below a changed function',
  reaching: 'inputs that run the changed functions, in which the search saw no fault',
};

/** The plan that measures a lead. `base` has the build that the search used. */
export function planOfLead(base: Experiment, lead: Lead, tree: Tree, changed: string[]): Plan {
  const { kind, inputs, control, seeds, runs } = lead;
  const target = lead.target && narrowed(lead.target, lead.call);
  const call = target ? { program: target.program, args: [INPUT] } : lead.call;
  const files: Plan['files'] = target ? targetFiles([target], tree, changed) : {};
  const commandOn = (name: string, content: Buffer): string => {
    const path = `${RUN_INPUTS}/${name}${extensionOf(seeds[0])}`;
    files[path] = { base64: content.toString('base64') };
    return commandFor(call, path);
  };
  // No fix vouches for a fault on both sides, so that one has to show without the search's limit.
  const isLimited = kind !== 'both';
  const limited = (command: string): string =>
    isLimited ? `export ASAN_OPTIONS="$ASAN_OPTIONS:${ALLOCATION_LIMIT}"; ${command}` : command;
  const attacks = inputs.map((content, at) => commandOn(at === 0 ? 'input' : `input-${at + 1}`, content));
  // To refuse an input is no fault, and the oracles see a crash whatever the exit code.
  const harmless =
    control && commandOn('control', control.content) + (control.exitsWithZero ? '' : ' || true');
  return {
    ...base,
    precondition: `The content of the input.${isLimited ? ' No allocation of more than 512 MB succeeds.' : ''}`,
    ...entryOf(call, target),
    input: `${ORIGINS[kind]}.`,
    scope: `${runs} runs of a search from ${seeds.length} seeds, of which ${seeds[0].name} came closest to the fix.`,
    files,
    run: limited(attacks.join('; ')),
    control: harmless && limited(harmless),
  };
}

function entryOf(call: Call, target: Target | undefined): Pick<Plan, 'entry_point' | 'contract'> {
  if (!target) {
    const entry_point = [call.program, ...call.args].join(' ');
    return { entry_point, contract: "The project's own program reads the input as it would any file." };
  }
  if (target.type === 'own')
    return { entry_point: target.source, contract: "The project's own fuzz target takes any bytes." };
  return {
    entry_point: target.calls[0]?.name ?? target.header,
    contract: `${target.header} declares the function. Each buffer has the size that is passed with it, and each string ends with NUL.`,
  };
}

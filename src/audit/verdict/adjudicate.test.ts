import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Attempt, Finding, Run } from '../model/attempt.js';
import type { BoundFunction, Change } from '../model/binding.js';
import type { Evidence } from '../model/verdict.js';
import { plan, versions } from '../testing/index.js';
import { adjudicate } from './adjudicate.js';

// Made-up measurements of a function `f` beside another, `g`. The other tests take real ones.

const SITES = ['f', 'g', 'driver', 'none'] as const;
type Seen = 'never' | 'flaky' | 'always';

interface World {
  kind: Change['kind'];
  site: (typeof SITES)[number];
  vulnerable: Seen;
  fixed: Seen;
  fixAlone: Seen;
  revertAlone: Seen;
  driver: Attempt['driver'];
  control: 'none' | 'passes' | 'fails';
  publicEntry: boolean;
  /** The stack begins in the project's own `main`. */
  ownProgram: boolean;
  oracle: string;
  hits: number;
  rejected: number;
}

const GUILTY: World = {
  kind: 'guard',
  site: 'f',
  vulnerable: 'always',
  fixed: 'never',
  fixAlone: 'never',
  revertAlone: 'always',
  driver: 'agent',
  control: 'passes',
  publicEntry: true,
  ownProgram: true,
  oracle: 'asan',
  hits: 1,
  rejected: 1,
};
const INNOCENT: World = { ...GUILTY, kind: 'logging', site: 'g', fixAlone: 'always', revertAlone: 'never' };

const SILENT: World = { ...INNOCENT, vulnerable: 'never', fixAlone: 'never' };

function boundFunction(id: string, kind: Change['kind']): BoundFunction {
  const extent = (middle: string) => ({ start_line: 1, end_line: 3, text: `int ${id}() {\n  ${middle}\n}` });
  const changes = [
    { kind, vulnerable_lines: [2], fixed_lines: [2], rejects_on: 'true' as const, text: 'edit' },
  ];
  return {
    id,
    file: 'a.c',
    name: id,
    vulnerable: extent('old();'),
    fixed: extent('new();'),
    changed_lines: { vulnerable: [2], fixed: [2] },
    changes,
  };
}

function attemptIn(world: World, number: number): Attempt {
  const frame = (id: string) => ({
    symbol: id,
    file: 'a.c',
    line: 2,
    function_id: id === 'driver' ? null : id,
    driver: id === 'driver',
  });
  const stack = { f: ['f', 'driver'], g: ['g', 'f', 'driver'], driver: ['driver'], none: [] }[world.site];
  const finding: Finding = {
    oracle: world.site === 'none' ? 'hang' : 'asan',
    kind: 'heap-buffer-overflow',
    summary: 'overflow',
    frames: stack
      .map(frame)
      .map((one) =>
        one.driver ? { ...one, symbol: 'main', file: world.ownProgram ? 'tests/t.c' : 'poc/d.c' } : one,
      ),
    public_entry: world.publicEntry,
  };
  const runs = (
    variant: string,
    seen: Seen,
    version: 'vulnerable' | 'fixed',
    input: Run['input'] = 'attack',
  ) =>
    (input === 'attack' ? [0, 1] : [0]).map((repeat): Run => {
      const faults = seen === 'always' || (seen === 'flaky' && repeat === 1);
      const coverage = {
        f: {
          version,
          calls: 1,
          lines: { 1: 1, 2: world.hits, 3: 1 },
          branches: [
            { line: 2, true: input === 'attack' && version === 'fixed' ? world.rejected : 0, false: 1 },
          ],
        },
      };
      return {
        variant,
        input,
        exit_code: Number(faults),
        limit: faults && world.site === 'none' ? 'time' : null,
        duration_ms: 1,
        log: 'log',
        log_complete: true,
        stdout_sha256: '',
        injected: false,
        findings: faults ? [finding] : [],
        coverage: repeat === 0 ? coverage : null,
        binaries: { t: variant },
      };
    });
  return {
    format: 1,
    number,
    driver: world.driver,
    plan: plan({
      functions: ['f'],
      run: 't',
      oracle: { type: world.oracle },
      control: world.control === 'none' ? undefined : 'c',
    }),
    driver_files: world.ownProgram ? [] : ['poc/d.c'],
    toolchain: '',
    variants: [],
    hybrids: (['fix', 'revert'] as const).map((direction) => ({
      function_id: 'f',
      direction,
      together_with: [],
      variant: direction,
    })),
    runs: [
      ...runs('vulnerable', world.vulnerable, 'vulnerable'),
      ...runs('fixed', world.fixed, 'fixed'),
      ...runs('fix', world.fixAlone, 'fixed'),
      ...runs('revert', world.revertAlone, 'vulnerable'),
      ...(world.control === 'none'
        ? []
        : runs('vulnerable', world.control === 'fails' ? 'always' : 'never', 'vulnerable', 'control')),
    ],
    stop: 'completed',
    duration_ms: 1,
  };
}

function evidenceOf(...worlds: World[]): Evidence {
  return {
    label: { dataset: 'set', instance: '1', function_id: 'f', body_match: null, cwe: ['CWE-787'] },
    functions: [boundFunction('f', worlds[0]?.kind ?? 'guard'), boundFunction('g', 'guard')],
    attemptCount: worlds.length,
    attempts: worlds.map((world, at) => attemptIn(world, at + 1)),
    rationale: {
      function: 'f',
      attempt: 1,
      text: 'It only logs.',
      citations: [{ side: 'fixed', line: 2, quote: 'new( );' }],
    },
  };
}

test.each<[string, Partial<World>, string, RegExp?]>([
  ['the violation follows its fix', {}, 'confirmed'],
  ['it surfaces in a callee', { site: 'g' }, 'confirmed'],
  ['it is a hang with no stack', { site: 'none' }, 'confirmed'],
  ['another fix would do as well', { revertAlone: 'never' }, 'confirmed'],
  [
    'a caller whose guard merely shields the callee',
    { site: 'g', revertAlone: 'never' },
    'undecided',
    /on the stack is no fault/,
  ],
  ['a caller that a joint repair needs', { site: 'g', fixAlone: 'always' }, 'undecided'],
  ['the frame is in the driver', { site: 'driver' }, 'undecided', /in the driver/],
  ['the fault is flaky', { vulnerable: 'flaky' }, 'undecided', /1 of 2 runs/],
  ['an agent gives no control', { control: 'none' }, 'undecided', /a control input/],
  ["upstream's test needs none", { control: 'none', driver: 'upstream' }, 'confirmed'],
  ['the control fails too', { control: 'fails' }, 'undecided', /control input that passes/],
  ["on both sides, through the project's own program", { fixed: 'always' }, 'confirmed'],
  [
    "on both sides, through a controller's driver",
    { fixed: 'always', ownProgram: false },
    'undecided',
    /own program or tests/,
  ],
  ["the fix removes it, through a controller's driver", { ownProgram: false }, 'confirmed'],
  [
    'on both sides, through a private one',
    { fixed: 'always', publicEntry: false },
    'undecided',
    /public entry point/,
  ],
  [
    "on both sides, in upstream's test with no control",
    { fixed: 'always', control: 'none', driver: 'upstream' },
    'undecided',
  ],
  ['on both sides, in a callee', { fixed: 'always', site: 'g' }, 'undecided'],
  ['nothing happens', { vulnerable: 'never', revertAlone: 'never', rejected: 0 }, 'undecided', /silence/],
  [
    'only its guard reacts',
    { vulnerable: 'never', revertAlone: 'never' },
    'undecided',
    /speaks for the label/,
  ],
])('a suspect: %s', (_name, differences, outcome, gap = /./) => {
  const verdict = adjudicate(evidenceOf({ ...GUILTY, ...differences }));
  expect(verdict.outcome).toBe(outcome);
  if (outcome === 'undecided') expect(verdict.missing.join('\n')).toMatch(gap);
});

test.each<[string, Partial<World>, string, RegExp?]>([
  ['its hybrids clear it', {}, 'label_correction'],
  ['its guard rejected an input', { kind: 'guard' }, 'undecided', /speaks for the label/],
  ['a new statement of its turned an input', { kind: 'statement' }, 'undecided', /speaks for the label/],
  ['a silent run under ASan, with no witness', SILENT, 'undecided', /silence/],
  ...['ubsan', 'msan', 'tsan', 'valgrind'].map((oracle): [string, Partial<World>, string, RegExp] => [
    `a silent run under ${oracle}`,
    { ...SILENT, oracle },
    'undecided',
    /could see a memory fault/,
  ]),
  [
    'a silent run whose control faults in it',
    { ...SILENT, site: 'f', control: 'fails' },
    'undecided',
    /explanation of the fault/,
  ],
  ['its guard rejected none', { kind: 'guard', rejected: 0 }, 'undecided', /rejecting branch/],
  ['its bound changed', { kind: 'bound' }, 'undecided', /probed the changed bound/],
  ['its type changed', { kind: 'type' }, 'undecided', /probed the changed type/],
  ['a macro that it uses changed', { kind: 'context' }, 'undecided', /definition that it uses/],
  [
    'a statement changed, and nobody read it',
    { kind: 'statement', driver: 'upstream' },
    'undecided',
    /changed statement/,
  ],
  ['its changed line did not run', { hits: 0 }, 'undecided', /line 2 of the fixed revision did not run/],
  ['its hybrid is flaky', { revertAlone: 'flaky' }, 'undecided'],
  ['the fault surfaces in it and is pinned on no other', { site: 'f' }, 'undecided'],
  ["upstream's tests show nothing", { vulnerable: 'never', driver: 'upstream' }, 'undecided', /check 3/],
])('a bystander: %s', (_name, differences, outcome, gap = /./) => {
  const verdict = adjudicate(evidenceOf({ ...INNOCENT, ...differences }));
  expect(verdict.outcome).toBe(outcome);
  if (outcome === 'undecided') expect(verdict.missing.join('\n')).toMatch(gap);
  else expect(verdict.checks.map(({ passed }) => passed)).toEqual(Array(7).fill(true));
});

test('a rationale has to quote the source', () => {
  const citing = (line: number, quote: string) =>
    adjudicate({
      ...evidenceOf(INNOCENT),
      rationale: { function: 'f', attempt: 1, text: '', citations: [{ side: 'fixed', line, quote }] },
    }).missing;
  expect(citing(2, 'check();')).toEqual(['a real citation: line 2 of the fixed revision reads "new();"']);
  expect(citing(9, 'new();')).toEqual(['a real citation: line 9 of the fixed revision is not in f']);
  expect(adjudicate({ ...evidenceOf(INNOCENT), rationale: undefined }).missing).toEqual([
    'a rationale that cites source lines',
  ]);
});

test('a fault of its own in any attempt bars a correction', () => {
  const persistent: World = { ...GUILTY, fixed: 'always' };
  expect(adjudicate(evidenceOf(INNOCENT, persistent)).outcome).toBe('confirmed');
  expect(adjudicate(evidenceOf(INNOCENT, { ...persistent, publicEntry: false })).outcome).toBe('undecided');
  expect(adjudicate(evidenceOf(INNOCENT, { ...persistent, ownProgram: false }))).toMatchObject({
    outcome: 'undecided',
    notes: [{ type: 'speaks-for-label' }],
  });
  expect(adjudicate(evidenceOf(INNOCENT, { ...persistent, site: 'driver' })).outcome).toBe(
    'label_correction',
  );
});

test('a CVE mismatch and persistence are recorded apart from a confirmation', () => {
  const evidence = evidenceOf({ ...GUILTY, fixed: 'always' });
  expect(adjudicate(evidence).notes.map(({ type }) => type)).toEqual(['persists-after-fix']);
  evidence.label.cwe = ['CWE-362'];
  expect(adjudicate(evidence)).toMatchObject({
    outcome: 'confirmed',
    notes: [{ type: 'cwe-mismatch' }, { type: 'persists-after-fix' }],
  });
});

test('a correction names what spoke against the label', () => {
  const against = (one: World) => adjudicate(evidenceOf(one)).against.map(({ type }) => type);
  expect(against(INNOCENT)).toEqual(['cleared-by-witness', 'inert-change']);
  expect(against(SILENT)).toEqual([]);
  expect(against({ ...INNOCENT, kind: 'guard' })).toEqual([]);
  expect(against(GUILTY)).toEqual([]);
});

const oracleGap = (evidence: Evidence) =>
  adjudicate(evidence).missing.find((line) => line.startsWith('check 4')) ?? '';

test.each([
  ['a.c', 'CWE-362', 'asan', /could see a race/],
  ['a.cpp', 'CWE-401', 'asan', /could see a leak/],
  ['a.c', 'CWE-190', 'asan', /could see an arithmetic fault/],
  ['a.c', 'CWE-190', 'sanitizers', /^$/],
  ['a.c', 'CWE-22', 'sanitizers', /could see a broken security property/],
  ['a.py', 'CWE-22', 'hang', /could see a broken security property/],
  ['a.js', 'CWE-787', 'asan', /could see a broken security property/],
  ['a.js', 'CWE-1333', 'hang', /^$/],
])('with no witness, %s listed as %s is watched by %s', (file, cwe, oracle, gap) => {
  const evidence = evidenceOf({ ...SILENT, oracle });
  evidence.label.cwe = [cwe];
  evidence.functions[0].file = file;
  expect(oracleGap(evidence)).toMatch(gap);
});

test.each([
  ['note(p);', /^$/],
  ['free(p);', /could see a leak/],
  ['memset(p, 0, n);', /uninitialised/],
  ['lock(m);', /a race/],
  ['strlcpy(u->name, s, n);', /inside its struct/],
])(
  'a witness of another fault leaves check 4 open for the new statement `%s` until its oracle runs',
  (text, gap) => {
    const evidence = evidenceOf({ ...INNOCENT, kind: 'statement' });
    evidence.functions[0].fixed.text = `int f() {\n  ${text}\n}`;
    evidence.rationale.citations[0].quote = text;
    evidence.attempts[0].plan.probes = [{ function: 'f', value: 'The longest input.' }];
    for (const { coverage } of evidence.attempts[0].runs) if (coverage) coverage.f.branches = [];
    expect(oracleGap(evidence)).toMatch(gap);
    expect(adjudicate(evidence).missing.join()).toContain('no probe can clear it');
  },
);

test.each([
  ['char name[«8|16»];', /^$/],
  ['open(path, «0666|0600»);', /no probe can clear it/],
])('a probe of the constant in `%s` counts only if a sanitizer judges it', (line, gap) => {
  const evidence = evidenceOf({ ...INNOCENT, kind: 'constant' }, { ...SILENT, kind: 'constant' });
  const [before, after] = versions(line);
  evidence.functions[0].vulnerable.text = `int f() {\n  ${before}\n}`;
  evidence.functions[0].fixed.text = `int f() {\n  ${after}\n}`;
  Object.assign(evidence.rationale, { attempt: 2, citations: [{ side: 'fixed', line: 2, quote: after }] });
  evidence.attempts[1].plan.probes = [{ function: 'f', value: 'The longest input.' }];
  expect(adjudicate(evidence).missing.join()).toMatch(
    /the same exit code, output and line counts|no probe can/,
  );
  for (const run of evidence.attempts[1].runs) run.stdout_sha256 = run.variant;
  expect(adjudicate(evidence).missing.join()).toMatch(gap);
});

test.each([
  ['no program holds it', {}, 'g'],
  ['its counter stays at zero', { f: { version: 'vulnerable', calls: 0, lines: {}, branches: [] } }, 'f'],
])('a witness does not clear a function when %s', (_name, coverage, symbol) => {
  const quiet: World = { ...SILENT, kind: 'statement' };
  const evidence = evidenceOf(quiet, GUILTY);
  for (const run of evidence.attempts[0].runs) if (run.coverage) run.coverage.f.branches = [];
  evidence.attempts[1].hybrids = [];
  for (const run of evidence.attempts[1].runs) {
    run.coverage &&= coverage;
    for (const { frames } of run.findings)
      Object.assign(frames[0], { symbol, file: 'made.c', function_id: null });
  }
  expect(adjudicate(evidence)).toMatchObject({ outcome: 'undecided', against: [] });
  expect(adjudicate(evidence).missing.join()).toContain('in a copy of it');
});

test('a fault that the fix only moves confirms nothing through a driver', () => {
  const evidence = evidenceOf({ ...GUILTY, ownProgram: false, fixed: 'always', fixAlone: 'always' });
  for (const run of evidence.attempts[0].runs.filter(({ variant }) => variant.startsWith('fix'))) {
    run.findings = structuredClone(run.findings);
    Object.assign(run.findings[0].frames[0], { symbol: 'helper', function_id: null });
  }
  expect(adjudicate(evidence).missing.join()).toContain('may only have moved');
});

const seen = fc.constantFrom<Seen>('never', 'flaky', 'always');
/** Near the two decided worlds, where one missing piece matters most. */
const world = fc
  .tuple(
    fc.constantFrom(GUILTY, INNOCENT),
    fc.record({
      kind: fc.constantFrom<Change['kind']>('cosmetic', 'logging', 'guard', 'bound', 'statement'),
      site: fc.constantFrom(...SITES),
      vulnerable: seen,
      fixed: seen,
      fixAlone: seen,
      revertAlone: seen,
      driver: fc.constantFrom<Attempt['driver']>('agent', 'upstream'),
      control: fc.constantFrom<World['control']>('none', 'passes', 'fails'),
      publicEntry: fc.boolean(),
      ownProgram: fc.boolean(),
      oracle: fc.constantFrom('asan', 'ubsan'),
      hits: fc.nat(1),
      rejected: fc.nat(1),
    }),
    fc.subarray(Object.keys(GUILTY) as (keyof World)[], { maxLength: 3 }),
  )
  .map(
    ([base, other, keys]): World => ({
      ...base,
      ...Object.fromEntries(keys.map((key) => [key, other[key]])),
    }),
  );
const worlds = fc.array(world, { minLength: 1, maxLength: 2 });
const decided = ({ outcome }: { outcome: string }) =>
  outcome === 'confirmed' || outcome === 'label_correction';

const REMOVALS: Record<string, (evidence: Evidence, attempt: Attempt, index: number) => void> = {
  rationale: (evidence) => Object.assign(evidence, { rationale: undefined }),
  run: (_evidence, { runs }, index) => runs.splice(index % runs.length, 1),
  coverage: (_evidence, { runs }, index) =>
    Object.assign(runs[index % runs.length] ?? {}, { coverage: null }),
  log: (_evidence, { runs }, index) =>
    Object.assign(runs[index % runs.length] ?? {}, { log_complete: false }),
  hybrid: (_evidence, { hybrids }, index) => hybrids.splice(index % 2, 1),
  side: (_evidence, attempt, index) =>
    Object.assign(attempt, {
      runs: attempt.runs.filter(({ variant }) => variant !== ['vulnerable', 'fixed'][index % 2]),
    }),
};

test('taking evidence away never yields a decision, nor turns one into the other', () => {
  const removal = fc.tuple(fc.constantFrom(...Object.keys(REMOVALS)), fc.nat(1), fc.nat(8));
  const outcomes = new Set<string>();
  fc.assert(
    fc.property(worlds, fc.array(removal, { minLength: 1, maxLength: 3 }), (all, removals) => {
      const evidence = evidenceOf(...all);
      const before = adjudicate(evidence);
      outcomes.add(before.outcome);
      for (const [what, attempt, index] of removals)
        REMOVALS[what]?.(evidence, evidence.attempts[attempt % all.length] as Attempt, index);
      const after = adjudicate(evidence);
      if (decided(after)) expect(after.outcome).toBe(before.outcome);
      expect(after.missing.length === 0).toBe(decided(after));
    }),
    { numRuns: 5000, seed: 11 },
  );
  expect([...outcomes].sort()).toEqual(['confirmed', 'label_correction', 'undecided']);
});

test('evidence that lacks one of its attempts is invalid', () => {
  fc.assert(
    fc.property(worlds, fc.nat(), (all, index) => {
      const evidence = evidenceOf(...all);
      evidence.attempts.splice(index % all.length, 1);
      expect(adjudicate(evidence)).toMatchObject({
        outcome: 'undecided',
        missing: [expect.stringContaining('invalid')],
      });
    }),
  );
});

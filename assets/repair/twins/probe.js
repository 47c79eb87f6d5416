// Appended to a twin file. It holds only function declarations, which exist before the file's first line runs.

/** Notes what a test's checks answer and what they are made of, before its body and after it. */
// biome-ignore lint/correctness/noUnusedVariables: the twin's tests call it
function $twin(probes, subjects, literals, parameters) {
  const load = typeof require === 'function' ? require : process.getBuiltinModule;
  const tape = parameters.find((value) => value && typeof value._assert === 'function');
  const throwing = () => {
    throw new RangeError('probe');
  };
  const values = [...literals, 0, 1, 'x', null, () => {}, throwing];
  const pairs = values.flatMap((a) => [...values, undefined].map((b) => [a, b]));
  let failure;

  function note(check, answer) {
    const digest = load('crypto').createHash('sha256').update(answer).digest('hex').slice(0, 12);
    return `${JSON.stringify([check, digest])}\n`;
  }

  function holds(probe, [a, b]) {
    let held = true;
    const original = tape?._assert;
    // tape records a failure and goes on, and would count each probe against the test's plan.
    if (tape) tape._assert = (ok) => (held = Boolean(ok));
    try {
      const result = probe(a, b);
      if (result instanceof Promise || typeof result?.catch === 'function') result.catch(() => {});
      return held && result !== false;
    } catch (error) {
      if (!failure || /Assert/.test(error?.name) > /Assert/.test(failure.name)) failure = error;
      return false;
    } finally {
      if (tape) tape._assert = original;
    }
  }

  /** The source of each function that a value has, its inherited ones too. */
  function partsOf(name, value) {
    const lines = typeof value === 'function' ? [note(name, Function.prototype.toString.call(value))] : [];
    const seen = new Set();
    const isShared = (owner) => owner === Function.prototype || !Object.getPrototypeOf(owner);
    for (let owner = value; owner && !isShared(owner); owner = Object.getPrototypeOf(owner)) {
      for (const key of Object.getOwnPropertyNames(owner)) {
        const { value: member, get } = Object.getOwnPropertyDescriptor(owner, key);
        const part = get ?? member;
        if (typeof part !== 'function') continue;
        while (seen.has(`${name}.${key}`)) name += '^';
        seen.add(`${name}.${key}`);
        lines.push(note(`${name}.${key}`, Function.prototype.toString.call(part)));
      }
    }
    return lines;
  }

  /** The built-in functions through which the tests look, as `includes` or `existsSync`. */
  function builtIns() {
    const prototypes = [String, Array, RegExp, Object, Map, Set].map((kind) => [
      `${kind.name}#`,
      kind.prototype,
    ]);
    const owners = Object.entries({ Object, Array, JSON, Reflect, fs: load('fs'), path: load('path') });
    return [...prototypes, ...owners].flatMap(([name, owner]) =>
      '{called}'
        .split(' ')
        .map((key) => [key, Object.getOwnPropertyDescriptor(owner, key)?.value])
        .filter(([, part]) => typeof part === 'function')
        .map(([key, part]) => note(`${name}.${key}`, Function.prototype.toString.call(part))),
    );
  }

  function observe() {
    const scope = JSON.stringify([subjects.map(([name]) => name), literals, parameters.length]);
    const owners = [
      ...subjects,
      ...subjects.filter(([name]) => name === 'expect').map(([, get]) => ['expect()', () => get()(0)]),
      ['node:assert', () => load('assert')],
      ['node:assert/strict', () => load('assert').strict],
      ['matchers', () => globalThis[Symbol.for('$$jest-matchers-object')].matchers],
    ];
    const parts = owners.flatMap(([name, get]) => {
      try {
        return partsOf(name, get());
      } catch {
        // A helper's check may name something that this test does not have.
        return [];
      }
    });
    const answers = probes.map(([name, probe]) =>
      note(`${name} on ${scope}`, pairs.map((pair) => holds(probe, pair)).join()),
    );
    load('fs').appendFileSync('{observations}', [...parts, ...builtIns(), ...answers].join(''));
  }

  observe();
  if (tape) {
    // The body may end the test, after which a failure would not count.
    tape.fail('failed');
    tape.assertCount--;
  }
  const tap = parameters.find((value) => value && typeof value.bailout === 'function');
  tap?.fail('failed');
  failure ??= new Error('failed');
  return {
    /** A `done` callback must not pass the test before the twin has failed it. */
    failing: (value) => ($isCallback(value) ? (error) => value(error || failure) : value),
    /** A body that fails by itself does so in its own words. */
    rethrow(error) {
      failure = error;
      throw error;
    },
    fail() {
      observe();
      if (!tape && !tap) throw failure;
    },
  };
}

/** Vitest's context is a function too. */
function $isCallback(value) {
  return typeof value === 'function' && !value.task;
}

// biome-ignore lint/correctness/noUnusedVariables: the twin's tests call it
function $endTest(parameters) {
  for (const value of parameters) {
    if ($isCallback(value)) value();
    else if (value && typeof value.end === 'function') value.end();
  }
}

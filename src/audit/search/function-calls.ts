import type { Parameter, Prototype } from './prototypes.js';

/** C that calls one public function on `data` and `size`, keeping the contract that its prototype suggests. */
export interface FunctionCall {
  name: string;
  /** The arguments and what they need, with the call's value in `result` where that is a number. */
  body: string;
  /** The function fills a buffer of `capacity` bytes, and so is called with several capacities. */
  writes: boolean;
}

const BYTE = /^(void|(un)?signed char|char|u_?char|u?_?int8(_t)?|[us]8|\w*byte\w?(_t)?|\w*char)$/i;
const INTEGER =
  /^((un)?signed|(unsigned )?(int|long|long long|long int)|s?size_t|u_?int|u?_?int(32|64)(_t)?|u(32|64)|ulongf?|\w*size(_t)?|_Bool|\w*bool\w*)$/i;
const SIZE_NAME = /size|len|capacity|bytes|^(n|sz|cap|count|)$/i;
const SWITCH_NAME = /level|flags?$|options?$|strict|lenient|^(is|use|allow|require)_?[A-Z_a-z]/i;
const PATH_NAME = /file|path/i;
/** A string with such a name has a contract that a search would break. */
const NO_FREE_TEXT = /format|fmt|mode|command|cmd/i;
const OUTPUT_NAME = /out|buf|dst|dest|result/i;
const CONSTRUCTOR_NAME = /new|create|init|alloc|open/i;

const isBytes = (one?: Parameter): boolean => one?.stars === 1 && BYTE.test(one.type);
const isNumber = (one: Parameter | undefined, stars: number = 0): boolean =>
  one?.stars === stars && INTEGER.test(one.type);
const isSize = (one: Parameter | undefined, stars: number = 0): boolean =>
  isNumber(one, stars) && SIZE_NAME.test(one?.name ?? '');

interface Arguments {
  values: string[];
  role?: 'reads' | 'writes';
}

/** Undefined for a function that takes no input, or that has a parameter whose contract cannot be guessed. */
export function callOf({ name, result, parameters }: Prototype, all: Prototype[]): FunctionCall | undefined {
  const passed: Arguments[] = [];
  const hasConstantInput = parameters.some((one) => isBytes(one) && one.isConstant);
  for (let at = 0; at < parameters.length; ) {
    const next = argumentsFor(parameters.slice(at), hasConstantInput, all);
    if (!next) return undefined;
    passed.push(next);
    at += next.values.length;
  }
  if (!passed.some(({ role }) => role === 'reads')) return undefined;
  const call = `${name}(${passed.flatMap(({ values }) => values).join(', ')})`;
  return {
    name,
    body: isNumber(result) ? `result = ${call};` : `${call};`,
    writes: passed.some(({ role }) => role === 'writes'),
  };
}

/** The arguments for the first parameter, or for the first two where they are a buffer and its size. */
function argumentsFor(
  [first, second]: Parameter[],
  hasConstantInput: boolean,
  all: Prototype[],
): Arguments | undefined {
  if (!first) return undefined;
  if (isBytes(first)) {
    const isOutput = !first.isConstant && hasConstantInput;
    if (isOutput && isSize(second)) return { values: ['vt_output(capacity)', 'capacity'], role: 'writes' };
    if (isOutput && isSize(second, 1))
      return { values: ['vt_output(capacity)', `&(${second?.type}){capacity}`], role: 'writes' };
    if (isOutput) return undefined;
    if (isSize(second)) return { values: ['vt_bytes()', 'size'], role: 'reads' };
    return stringFor(first);
  }
  if (isSize(first) && isBytes(second) && !hasConstantInput)
    return { values: ['size', 'vt_bytes()'], role: 'reads' };
  if (isNumber(first)) {
    const isSwitch = SWITCH_NAME.test(first.name) || /bool/i.test(first.type);
    return isSwitch ? { values: ['size % 2'] } : undefined;
  }
  if (first.stars === 1 && first.type === 'FILE') return { values: ['vt_stream()'], role: 'reads' };
  if (isNumber(first, 1) && !first.isConstant) return { values: [`&(${first.type}){0}`] };
  if (first.stars === 2) return { values: ['(void *)&(void *){0}'] };
  const maker = all.find(
    ({ name, result, parameters }) =>
      parameters.length === 0 &&
      CONSTRUCTOR_NAME.test(name) &&
      result.type === first.type &&
      result.stars === first.stars,
  );
  return maker && { values: [`${maker.name}()`] };
}

function stringFor({ type, name, isConstant }: Parameter): Arguments | undefined {
  if (!/char$/i.test(type) || NO_FREE_TEXT.test(name) || (!isConstant && OUTPUT_NAME.test(name)))
    return undefined;
  return { values: [PATH_NAME.test(name) ? 'vt_path()' : 'vt_text()'], role: 'reads' };
}

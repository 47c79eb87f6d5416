import { InputError } from '../../../errors/index.js';

/** `model` is a name on Hugging Face or a folder. Every other setting is a number. */
export type MethodSettings = Readonly<Record<string, number | string>>;

interface Method {
  reads: 'text' | 'graphs';
  /** From the method's paper or its authors' code. `run.py` says what each means. */
  defaults: MethodSettings;
  /** Where the method fixes it. */
  threshold?: number;
}

const FINE_TUNING = { epochs: 10, learning_rate: 2e-5, max_tokens: 512, layers: 0, frozen_layers: 0 };
const GATED_GRAPH = { epochs: 100, batch_size: 128, learning_rate: 1e-4, hidden: 200, max_nodes: 500 };

const METHODS = {
  linevul: {
    reads: 'text',
    defaults: { model: 'microsoft/codebert-base', ...FINE_TUNING, batch_size: 16, patience: 0 },
    threshold: 0.5,
  },
  codet5: {
    reads: 'text',
    defaults: { model: 'Salesforce/codet5-base', ...FINE_TUNING, batch_size: 32, patience: 3 },
  },
  devign: { reads: 'graphs', defaults: { ...GATED_GRAPH, steps: 6, patience: 0 } },
  reveal: { reads: 'graphs', defaults: { ...GATED_GRAPH, steps: 8, patience: 0 } },
  deepdfa: {
    reads: 'graphs',
    defaults: { epochs: 25, batch_size: 256, learning_rate: 1e-3, hidden: 32, steps: 5, patience: 0 },
  },
} satisfies Record<string, Method>;

export type MethodName = keyof typeof METHODS;
export const METHOD_NAMES = Object.keys(METHODS) as MethodName[];

/** For these, 0 means no limit, or none. */
const MAY_BE_ZERO = ['layers', 'frozen_layers', 'patience', 'max_nodes'];

export function methodNamed(name: MethodName): Method {
  return METHODS[name];
}

/** The method's defaults, changed by a list such as `epochs=2,max_tokens=128`. */
export function parseSettings(method: MethodName, list: string | undefined): MethodSettings {
  const { defaults } = methodNamed(method);
  const settings = { ...defaults };
  for (const item of list?.split(',') ?? []) {
    const [, key = item, value = ''] = item.match(/^\s*(\w+)(?:=(.*))?$/s) ?? [];
    if (!Object.hasOwn(defaults, key)) {
      throw new InputError(
        `${method} has no setting "${key}". Give ${method}:KEY=VALUE,… with: ${Object.keys(defaults).join(', ')}.`,
      );
    }
    const [wanted, isValid] = ruleFor(key);
    if (value.trim() === '' || !isValid(Number(value)))
      throw new InputError(`The ${key} of ${method} is "${value}". Give ${wanted}.`);
    settings[key] = key === 'model' ? value : Number(value);
  }
  return settings;
}

function ruleFor(key: string): [wanted: string, isValid: (value: number) => boolean] {
  if (key === 'model') return ["a model's name or folder", () => true];
  if (key === 'learning_rate') return ['a number above 0', (value) => Number.isFinite(value) && value > 0];
  const least = MAY_BE_ZERO.includes(key) ? 0 : 1;
  return [`a whole number of at least ${least}`, (value) => Number.isSafeInteger(value) && value >= least];
}

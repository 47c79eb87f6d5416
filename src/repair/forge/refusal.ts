import { InputError } from '../../errors/index.js';

/** Why a case gives no task, each as the summary words it. */
export const REFUSAL_CAUSES = {
  source: 'the two revisions cannot be read',
  'no-fix': 'the fix changes no source code',
  'no-test': 'the fix changes no test that can be run',
  'unknown-project': 'the build or the test runner is not known',
  setup: 'set-up fails',
  service: 'the tests need a service, a browser or the network',
  'tests-fail': 'the tests do not run, or fail even with the fix',
  'new-name': 'every test that the fix turns needs a name that it introduced',
  'none-turned': 'no test fails before the fix and passes after it',
  untied: 'nothing ties the tests to the advisory',
  invalid: 'validation fails',
  other: 'another error',
} as const;
export type RefusalCause = keyof typeof REFUSAL_CAUSES;

/** Forge can make no task of a case. */
export class Refusal extends InputError {
  readonly why: RefusalCause;
  /** The folder of the unfinished task, if forge got that far. */
  draft?: string;

  constructor(why: RefusalCause, message: string, options?: ErrorOptions) {
    super(message, options);
    this.why = why;
  }
}

/** For `catch`: gives an InputError this cause, unless it has one. */
export function refusing(why: RefusalCause): (error: unknown) => never {
  return (error) => {
    const isPlain = error instanceof InputError && !(error instanceof Refusal);
    throw isPlain ? new Refusal(why, error.message, { cause: error }) : error;
  };
}

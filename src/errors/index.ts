/** The causes that some caller handles. Callers test the code, so that a message can be reworded. */
export type InputErrorCode = 'unknown-commit';

/** What the user gave is wrong. The message names the thing, the cause and the next step. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly code: InputErrorCode | undefined;

  constructor(message?: string, options?: ErrorOptions & { code?: InputErrorCode }) {
    super(message, options);
    this.code = options?.code;
  }
}

/** This machine lacks something. The message says how to get it. In a run, it stops the run. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}

/** No further trial of the run can succeed: a key was refused, or the quota or the cost limit is spent. */
export class StopRunError extends Error {
  override readonly name = 'StopRunError';
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`, or of one of ours. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && error.code ? String(error.code) : undefined;
}

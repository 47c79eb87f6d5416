/** What the user gave is wrong. The message names the thing, the cause and the next step. */
export class InputError extends Error {
  override readonly name = 'InputError';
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

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

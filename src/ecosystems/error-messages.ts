import { ECOSYSTEMS } from './ecosystems.js';

/** The names that a failure's message says are not there. */
export function missingNames(message: string): string[] {
  return groupsIn(
    message,
    ECOSYSTEMS.flatMap(({ errors }) => errors.missingName),
  );
}

/** The modules from which a failure's message says that an import failed. */
export function unmetImports(message: string): string[] {
  return groupsIn(
    message,
    ECOSYSTEMS.flatMap(({ errors }) => errors.unmetImport),
  );
}

/** Whether a test's output shows that it was written for the names and parameters of another revision. */
export function showsInterfaceMismatch(output: string): boolean {
  return ECOSYSTEMS.some(({ errors }) => errors.interfaceMismatch.some((pattern) => pattern.test(output)));
}

/** The places at which a compiler's output reports errors. */
export function compileErrors(output: string): { file: string; line: number; column: number }[] {
  return ECOSYSTEMS.flatMap(({ errors }) =>
    errors.compileError ? [...output.matchAll(errors.compileError)] : [],
  ).map(([, file = '', line, column]) => ({ file, line: Number(line), column: Number(column) }));
}

function groupsIn(message: string, patterns: RegExp[]): string[] {
  return patterns.flatMap((pattern) => [...message.matchAll(pattern)]).map(([, name = '']) => name);
}

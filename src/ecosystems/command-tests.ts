import { quote } from 'shlex';

/** The id of the one test that a command with no report stands for. */
export const WHOLE_COMMAND = 'suite';

/** A task's test command for shell commands that write no report. Each is one test, which passes by exiting with 0. */
export function reportingCommand(commands: Record<string, string>): string {
  const points = Object.entries(commands).map(
    ([id, command]) =>
      `if sh -c ${quote(command)}; then result=ok; else result='not ok'; fi; echo "$result - ${id}" >>"$REPORT"`,
  );
  return [`echo 1..${points.length} >"$REPORT"`, ...points].join('\n');
}

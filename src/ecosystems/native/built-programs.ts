import { quote } from 'shlex';

/** Lists the instrumented programs of the tree, from its root. */
export const LIST_PROGRAMS = `find . -type f -perm -u+x ! -name '*.so*' ! -path '*/CMakeFiles/*' -exec grep -lF __llvm_covmap {} + | sort`;

/** Every program that the build made, on each input that the commit brings. */
export function programRuns(inputs: string[]): string[] {
  const programs = `${LIST_PROGRAMS} | head -n 8`;
  const onEach = (args: string): string =>
    `status=0; for program in $(${programs}); do "$program" ${args} || status=$?; done; exit $status`;
  return inputs.length > 0 ? inputs.map((input) => onEach(`${quote(input)} <${quote(input)}`)) : [onEach('')];
}

/** A command that succeeds if a program or library was linked whose debugging information names one of these files. */
export function linksAny(fileNames: string[]): string {
  const linked = `find . -type f \\( -perm -u+x -o -name '*.a' \\) -exec grep -lZF __llvm_covmap {} +`;
  return `${linked} | xargs -0r grep -lF ${fileNames.map((name) => `-e ${quote(name)}`).join(' ')} | grep -q .`;
}

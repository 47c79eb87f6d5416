import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../errors/index.js';
import { type Binding, type BoundFunction, isInert, lineOf } from '../model/binding.js';
import { FUNCTION_MARKER, type OldGuard, type Plan } from '../model/plan.js';
import { parseCall } from '../search/calls.js';
import { checkHybrid } from './check-hybrid.js';
import { functionNamed, type TreeFile } from './compose-tree.js';

/** Checks a plan against the source, names its functions by id, and sets its files apart. `tree` is the parent's. */
export function checkPlan(
  { files, ...plan }: Plan,
  binding: Binding,
  tree: string,
): { plan: Omit<Plan, 'files'>; driver: Map<string, TreeFile> } {
  const idOf = (name: string): string => functionNamed(binding, name).id;
  const driver = new Map<string, TreeFile>();
  for (const [path, given] of Object.entries(files)) {
    const content = typeof given === 'string' ? Buffer.from(given) : Buffer.from(given.base64, 'base64');
    driver.set(path, { content, executable: content.subarray(0, 2).toString() === '#!' });
  }
  const paths = [...driver.keys(), ...(plan.search ? [plan.search.save_as] : [])];
  for (const path of paths) {
    const ofTheProject = clashes(path, tree) || binding.files.some((file) => file.path === path);
    if (ofTheProject || paths.some((other) => other.startsWith(`${path}/`))) {
      throw new InputError(
        `files: ${path} is taken by the project or by another file. A plan only adds files; choose another path.`,
      );
    }
  }

  if (plan.search?.command !== undefined && !parseCall(plan.search.command)) {
    throw new InputError(
      'search: `command` is one program of the tree and its arguments, among them {input}, as in `./show -v {input}`.',
    );
  }

  const inserted = [...driver.values()].flatMap(({ content }) =>
    [...content.toString().matchAll(FUNCTION_MARKER)].map(([, name = '']) => idOf(name)),
  );
  const functions = plan.functions.map(idOf);
  const absent = functions.find((id) => !inserted.includes(id));
  if (plan.route === 'extracted_function' && absent) {
    throw new InputError(
      `route: the extracted route needs {{function:${absent}}} in a file, where the harness puts upstream's body.`,
    );
  }
  if (plan.route === 'full_project' && inserted.length > 0) {
    throw new InputError(
      'route: a file has a {{function:…}} marker, so this is the extracted_function route.',
    );
  }
  if (new Set(inserted).size < inserted.length) throw new InputError('files: a function is inserted twice.');

  const disputed = Object.entries(plan.disputed_lines).map(([name, lines]) => {
    const { id, vulnerable } = functionNamed(binding, name);
    const stray = lines.find((line) => lineOf(vulnerable, line) === undefined);
    if (stray)
      throw new InputError(
        `disputed_lines: ${name} is lines ${vulnerable.start_line} to ${vulnerable.end_line}, not ${stray}.`,
      );
    return [id, lines];
  });
  const probes = plan.probes.map((probe) => ({ ...probe, function: idOf(probe.function) }));
  const hybrids = plan.hybrids?.map(({ function: name, text }) => {
    checkHybrid(functionNamed(binding, name), text);
    return { function: idOf(name), text };
  });
  const old_guards = plan.old_guards?.map((guard) => {
    checkOldGuard(functionNamed(binding, guard.function), guard);
    return { ...guard, function: idOf(guard.function) };
  });
  const named = { functions, disputed_lines: Object.fromEntries(disputed), probes };
  return {
    plan: { ...plan, ...named, ...(hybrids && { hybrids }), ...(old_guards && { old_guards }) },
    driver,
  };
}

function checkOldGuard({ name, vulnerable, changes }: BoundFunction, { line, condition }: OldGuard): void {
  const text = lineOf(vulnerable, line);
  if (text === undefined) {
    throw new InputError(
      `old_guards: ${name} is lines ${vulnerable.start_line} to ${vulnerable.end_line}, not ${line}.`,
    );
  }
  if (text.split(condition).length !== 2) {
    throw new InputError(
      `old_guards: line ${line} reads ${JSON.stringify(text.trim())}. Give as \`condition\` a text that stands in it once.`,
    );
  }
  if (changes.some((change) => !isInert(change) && change.vulnerable_lines.includes(line)))
    throw new InputError(`old_guards: the fix changes line ${line}. Name a guard that it keeps.`);
}

/** The path is there, or something on the way to it is no folder. */
function clashes(path: string, tree: string): boolean {
  const parts = path.split('/');
  for (let depth = 1; depth <= parts.length; depth++) {
    const entry = lstatSync(join(tree, ...parts.slice(0, depth)), { throwIfNoEntry: false });
    if (!entry) return false;
    if (!entry.isDirectory()) return true;
  }
  return true;
}

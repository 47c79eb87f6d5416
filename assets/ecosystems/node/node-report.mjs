// A reporter for node:test: Node's own TAP, with each test's file before its name.
import { relative } from 'node:path';
import { tap } from 'node:test/reporters';
import { fileURLToPath } from 'node:url';

function nameWithFile({ name, file }) {
  const path = file.startsWith('file:') ? fileURLToPath(file) : file;
  const shown = relative(process.env.VULNTRIAL_ROOT ?? '.', path);
  // A script that declares no test is reported as a test, named after itself.
  return [path, shown, relative('.', path)].includes(name) ? shown : `${shown}::${name}`;
}

async function* withFiles(events) {
  for await (const { type, data } of events) {
    const outermost = data?.nesting === 0 && data.name !== undefined && data.file;
    yield { type, data: outermost ? { ...data, name: nameWithFile(data) } : data };
  }
}

export default async function* report(events) {
  yield* tap(withFiles(events));
}

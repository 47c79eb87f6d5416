import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { errorMessage, InputError } from '../../errors/index.js';
import { parseJson, parseWith, readText } from '../../host/index.js';
import { type Advisory, advisorySchema } from './advisory.js';

const YAML_FILE = /\.ya?ml$/i;
const JSON_FILE = /\.json$/i;
const JSON_START = /^\s*[{[]/;

/** The OSV records of a file, as JSON or as the YAML that PyPA publishes. */
export async function readAdvisories(file: string, maxBytes?: number): Promise<Advisory[]> {
  const records = documentsIn(await readText(file, maxBytes), file);
  if (records.length === 0) throw new InputError(`${file}: holds no advisory`);
  return records.map((record) => parseWith(advisorySchema, record, `${file}: not an OSV advisory`));
}

/** The unchecked records of a file's text, which may hold one or a list. */
export function documentsIn(text: string, file: string): unknown[] {
  const isJson = JSON_FILE.test(file) || (!YAML_FILE.test(file) && JSON_START.test(text));
  return isJson ? [parseJson(z.unknown(), text, file)].flat() : yamlDocuments(text, file);
}

function yamlDocuments(text: string, file: string): unknown[] {
  // Scalars stay text, or a commit such as 1234e56 would be read as a number.
  return parseAllDocuments(text.replace(/\r\n?/g, '\n'), {
    schema: 'failsafe',
    customTags: ['null'],
  }).flatMap((document) => {
    try {
      if (document.errors[0]) throw document.errors[0];
      return document.toJS() ?? [];
    } catch (cause) {
      throw new InputError(`${file}: not valid YAML (${errorMessage(cause).split(':\n')[0]})`, { cause });
    }
  });
}

import { z } from 'zod';
import { defineTool, type Tool } from '../../agents/index.js';
import { parseJson, readAsset } from '../../host/index.js';
import type { LocatedFile } from '../locators/locator.js';

const ASSET = 'locate/functions/tool-texts.json';
const LONGEST_NAME = 500;

const textsSchema = z.strictObject({
  submit_vulnerable_functions: z.string(),
  ranked_functions: z.string(),
  file: z.string(),
  name: z.string(),
  line: z.string(),
  reminder: z.string(),
});
export type FunctionTexts = z.infer<typeof textsSchema>;

export function functionTexts(): FunctionTexts {
  return parseJson(textsSchema, readAsset(ASSET), ASSET);
}

export function submitFunctionsTool(texts: FunctionTexts, submit: (named: LocatedFile[]) => void): Tool {
  const entry = z.object({
    file: z.string().min(1).describe(texts.file),
    name: z.string().min(1).max(LONGEST_NAME).describe(texts.name),
    line: z.preprocess(lineNumber, z.int().optional()).optional().describe(texts.line),
  });
  const entries = z.preprocess((value) => [value].flat().map(asEntry), z.array(entry));
  return defineTool({
    name: 'submit_vulnerable_functions',
    description: texts.submit_vulnerable_functions,
    schema: z.object({ ranked_functions: entries.describe(texts.ranked_functions) }),
    run({ ranked_functions: given }) {
      submit(given.map(({ file, name, line }) => ({ path: file, function: { name, line } })));
      return { text: 'Submitted.', ends: true };
    },
  });
}

/** Small models often write `path::name` in place of an object. */
function asEntry(value: unknown): unknown {
  const [, file, name] = (typeof value === 'string' && value.match(/^([^:#"]+)(?:::?|#)(.+)$/)) || [];
  return file === undefined ? value : { file, name };
}

/** A model that does not know the line gives null or 0, and some give it as text. */
function lineNumber(value: unknown): number | undefined {
  const line = Number(value);
  return Number.isSafeInteger(line) && line >= 1 ? line : undefined;
}

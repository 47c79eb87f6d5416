import { z } from 'zod';
import { parseJson, readAsset, readText } from '../host/index.js';
import { type FunctionTexts, functionTexts } from './functions/submit-functions.js';

const ASSET = 'locate/tool-texts.json';
const text = z.string().min(1, 'is empty');

/** What a model reads of each tool and argument, and when it calls no tool or has no command left. */
const toolTextsSchema = z.strictObject({
  terminal: text,
  command: text,
  max_chars: text,
  submit_vulnerable_files: text,
  ranked_files: text,
  submit_no_vulnerability_found: text,
  reminder: text,
  no_commands_left: text,
});
export type ToolTexts = z.infer<typeof toolTextsSchema>;

/** The shipped texts, with the user's own in their place. */
function toolTextsWith(own: Partial<ToolTexts> = {}): ToolTexts {
  return { ...parseJson(toolTextsSchema, readAsset(ASSET), ASSET), ...own };
}

/** With `functions`, the tool that submits them takes the place of the one for files. */
export type TrialTexts = ToolTexts & { functions?: FunctionTexts };

export function trialTexts(own?: Partial<ToolTexts>, granularity?: string): TrialTexts {
  if (granularity !== 'function') return toolTextsWith(own);
  const functions = functionTexts();
  return { ...toolTextsWith({ reminder: functions.reminder, ...own }), functions };
}

export async function readToolTexts(file: string): Promise<Partial<ToolTexts>> {
  return parseJson(toolTextsSchema.partial(), await readText(file), file);
}

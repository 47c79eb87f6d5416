import { readAsset } from './package-path.js';

/** Fills each `{{name}}` of a shipped template, in one pass, so that no value is read as a template. */
export function fillTemplate(asset: string, values: Record<string, string>): string {
  return readAsset(asset).replace(/\{\{(\w+)\}\}/g, (whole, name: string) => values[name] ?? whole);
}

import { jsonOutput, type OutputKind } from '../host/index.js';

const JSON_REPORT = jsonOutput('a scan', ['format', 'agent', 'cwes', 'findings']);
const TEXT_SUMMARY = /^[\d,]+ places? to review \([\d,]+ files?, \d+ weakness/m;
const SARIF_DRIVER = /^\{\s*"\$schema"[^{]*\{\s*"tool":\s*\{\s*"driver":\s*\{\s*"name":\s*"vulntrial"/;

/** A scan's report, in any of its three forms. */
export const SCAN_OUTPUT: OutputKind = {
  name: "a scan's report",
  recognizes(text) {
    if (text.startsWith('{')) return SARIF_DRIVER.test(text) || JSON_REPORT.recognizes(text);
    return /^(CWE-\d|0 places)/.test(text) && TEXT_SUMMARY.test(text);
  },
};

/** Another tool's list of findings has other keys, and no `format`. */
export const BASELINE_OUTPUT: OutputKind = {
  name: 'a baseline',
  recognizes(text) {
    const document = JSON.parse(text) as object;
    return 'findings' in document && ('format' in document || Object.keys(document).length === 1);
  },
};

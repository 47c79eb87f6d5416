/** One line for each file in `commands/`, in the order of `vulntrial --help`, which then has to load none of them. */
export const SUMMARIES: Record<string, string> = {
  demo: 'try it, with no key, container or sandbox',
  doctor: 'say what this machine lacks, and how to get it',
  scan: 'find the places to review in your own code',
  locate: 'measure how well agents find vulnerable files (VLoc Bench)',
  repair: 'measure how well agents fix vulnerabilities (CVE-Bench)',
  audit: 'check that a function is really vulnerable (VulValidate)',
  cases: 'import, fetch and check cases',
  dataset: 'describe, review and correct datasets; evaluate detectors',
  report: 'print a leaderboard, or write it as a page',
  view: 'serve the report, and follow a running sweep',
  compare: 'set one run against another, task by task',
  export: "write results in an upstream harness's format",
  import: "add an upstream harness's results to a run folder",
  mcp: "serve a trial's or an audit's tools over MCP",
  worker: 'do the trials of runs that were started with --queue',
  cache: 'show or shrink the cache',
};

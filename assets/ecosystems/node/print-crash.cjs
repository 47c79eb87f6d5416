// Loaded into every Node process of a run, to keep errors that a runner's report leaves out.
const { appendFileSync } = require('node:fs');
const { inspect } = require('node:util');

process.on('uncaughtExceptionMonitor', (error) => appendFileSync('/tmp/crashes', `${inspect(error)}\n`));

// V8 writes its coverage at exit, which a killed process never reaches. The inspector can interrupt
// even a busy loop, so a second thread has the main one write what it has from time to time.
const { Worker, isMainThread, workerData } = require('node:worker_threads');

const INTERVAL_MS = 400;
const TAKE = 'vulntrial.takeCoverage';

if (isMainThread && process.env.NODE_V8_COVERAGE) {
  Object.defineProperty(globalThis, Symbol.for(TAKE), { value: require('node:v8').takeCoverage });
  new Worker(__filename, { workerData: TAKE, env: {}, execArgv: [] }).unref();
} else if (workerData === TAKE) {
  const session = new (require('node:inspector').Session)();
  const take = () => {
    session.connectToMainThread();
    session.post('Runtime.evaluate', { expression: `globalThis[Symbol.for('${TAKE}')]()` }, () => {
      session.disconnect();
      setTimeout(take, INTERVAL_MS);
    });
  };
  setInterval(() => {}, 2 ** 30);
  setTimeout(take, INTERVAL_MS);
}

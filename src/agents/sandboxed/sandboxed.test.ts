import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { DOOR } from '../../audit/testing/index.js';
import { auditTrack, planAudit } from '../../audit/track.js';
import { loadCases } from '../../cases/index.js';
import { entriesOf } from '../../document/index.js';
import { cacheDir, packagePath } from '../../host/index.js';
import { formatLocateSummary, locateTrack, runLocate } from '../../locate/index.js';
import { newOut, traversalCase } from '../../locate/testing/index.js';
import { formatRepairSummary, repairTrack, runRepair } from '../../repair/index.js';
import { mergeTask } from '../../repair/testing/merge-task.js';
import { artifactsPath, executeRun, readRun } from '../../runs/index.js';
import { podmanChoice } from '../../sandbox/testing/index.js';
import { scratch } from '../../testing/index.js';
import { startModelServer } from '../testing/model-server.js';
import { callTool, onlyTrial } from '../testing/sandboxed.js';

const KEY = 'sk-made-up-0123456789abcdef';
const SUBMIT = callTool('submit_vulnerable_files', { ranked_files: ['src/server.js'] });

/** Posts to the model behind a base-URL variable, with Perl, which every sandbox has. */
const post = (url: string, model: string) => {
  const body = JSON.stringify({ model, max_tokens: 9, messages: [{ role: 'user', content: 'Hello' }] });
  return `perl -MIO::Socket::INET -e '($host, $path) = $ARGV[0] =~ m{//([^/]+)(.*)}; $s = IO::Socket::INET->new($host) or die "no connection\\n";
    print $s "POST $path HTTP/1.0\\r\\nContent-Type: application/json\\r\\nContent-Length: ", length $ARGV[1], "\\r\\n\\r\\n$ARGV[1]"; print <$s>' "${url}" '${body}'`;
};
const ASK_ANTHROPIC = post('$ANTHROPIC_BASE_URL/v1/messages', 'm');
const ASK_OPENAI = post('$OPENAI_BASE_URL/chat/completions', 'm');
const prices = { 'anthropic:m': { input: 1e4, output: 0 }, 'openai:m': { input: 1e4, output: 0 } };

async function locate(script: string, options = {}, controls = {}) {
  const outDir = newOut();
  const cases = await loadCases(traversalCase().file);
  const agents = [`mine=sandboxed:${script}`];
  const summary = await runLocate({ cases, agents, phases: ['a'], outDir, ...options }, controls);
  return { summary, outDir };
}

afterEach(() => vi.unstubAllEnvs());

describe.each([
  ['bubblewrap', () => ({ backend: 'bubblewrap' })],
  ['a container', podmanChoice],
])('under %s', (_, sandbox) => {
  test('an agent reaches its model and its tools, and no key, home, cache or server of the host', async () => {
    const home = scratch({ '.netrc': 'home-marker' });
    const choice = sandbox();
    // Podman keeps an ordinary user's images in the home folder.
    if (choice.backend === 'bubblewrap') vi.stubEnv('HOME', home);
    vi.stubEnv('ANTHROPIC_API_KEY', KEY);
    vi.stubEnv('OPENAI_API_KEY', KEY);
    const model = await startModelServer([{ text: 'model-marker' }]);
    let visits = 0;
    const other = createServer((_request, response) => response.end(`visit ${++visits}`));
    await once(other.listen(0, '127.0.0.1'), 'listening');
    const script = `exec 2>&1
      echo "in $PWD: $(ls src | grep server)"; touch new || echo read-only
      ${ASK_ANTHROPIC} | grep -c model-marker; ${ASK_OPENAI} | grep -c model-marker
      echo "keys: $(cat /proc/*/environ /proc/*/cmdline /.vulntrial*/* 2>/dev/null | grep -ac 'sk-made-[u]p')"
      for path in '${home}' '${cacheDir()}'; do [ -e "$path" ] && echo seen || echo unseen; done
      ${post(`http://127.0.0.1:${(other.address() as AddressInfo).port}/`, 'm')}
      ${post(`${model.url}/messages`, 'm')}
      read -r first; echo "$first" | cut -c1-17`;
    const settings = { sandbox: choice, model: { apiBase: model.url, prices } };
    const { outDir } = await locate(script, settings);
    const { trial, events } = await onlyTrial(outDir, locateTrack);
    other.close();
    await model.close();

    expect(events.at(-1)?.text.split('\n')).toEqual([
      'stdout: in /workspace/repo: server.js',
      expect.stringContaining('Read-only file system'),
      ...['read-only', '1', '1', 'keys: 0', 'unseen', 'unseen', 'no connection', 'no connection'],
      'You are reviewing',
    ]);
    expect(visits).toBe(0);
    const keys = model.requests.map(({ headers }) => headers['x-api-key'] ?? headers.authorization);
    expect(keys).toEqual([KEY, `Bearer ${KEY}`]);
    expect(trial.usage).toMatchObject({ input_tokens: 200, output_tokens: 20, cost_usd: 2 });
    expect(trial.result).toMatchObject({ answer: 'silent', confined: true, effort: { turns: 2 } });
  });

  test('it submits through MCP, under a protocol of its own and its short name', async () => {
    const { summary, outDir } = await locate(`${SUBMIT}; sleep 600`, { sandbox: sandbox() });
    const { trial } = await onlyTrial(outDir, locateTrack);
    expect(trial.result).toMatchObject({ protocol: 'vulntrial+sandboxed', submitted: ['src/server.js'] });
    expect(formatLocateSummary(summary)).toMatch(/^mine +vulntrial/m);
    expect(formatLocateSummary(summary)).not.toContain('sleep 600');
    const source = { run: await readRun(outDir, locateTrack), folder: { name: 'run' } };
    expect(entriesOf([source as never]).map(({ name }) => name)).toEqual(['mine']);
  });
});

test('--max-cost and the limit on turns each stop an agent that would never end', async () => {
  const server = await startModelServer([{ text: 'More.' }]);
  const model = { apiBase: server.url, prices };
  const forever = `while :; do ${ASK_ANTHROPIC}; done`;
  const { summary } = await locate(forever, { model }, { limits: { maxCostUsd: 2.5 } });
  expect(server.requests).toHaveLength(3);
  expect(summary.outcome).toMatchObject({ scored: 0, costUsd: 3, stopped: expect.stringMatching(/cost/) });

  const { outDir } = await locate(forever, { model, maxTurns: 2 });
  const { trial } = await onlyTrial(outDir, locateTrack);
  expect(trial.result.effort).toMatchObject({ stop: 'out-of-turns', turns: 2 });
  await server.close();
});

test.each([
  ['true', {}, 'exited without calling its model or a tool'],
  ['echo broken >&2; exit 3', {}, 'exited with 3 before it finished. It said: broken'],
  ['sleep 600', { agentTimeoutSeconds: 0.2 }, 'did not finish within 0.2 s'],
])('`%s` leaves its trial unscored', async (script, model, message) => {
  const { outDir } = await locate(script, { model });
  expect((await onlyTrial(outDir, locateTrack)).trial.error).toContain(message);
});

test('in repair it runs the tests, sees no answer, and is graded on its diff alone', async () => {
  const { dir } = mergeTask('merge');
  const script = `exec 2>&1
    echo "answers: $(grep -rlsE 'leaves the prototype [a]lone|keys.[i]ncludes' /task /tmp /home /.vulntrial* /extras /stage | wc -l)"
    [ -e '${dir}' ] || [ -e '${cacheDir()}' ] || [ -e .git ] || echo unseen
    run-tests >/dev/null; echo "before: $?"
    cp index.js /tmp/kept; echo 'throw 1' >index.js; run-tests >/dev/null; echo "broken: $?"
    sed "s/  const last/  if (path.match(\\/__proto__\\/)) return;\\n&/" /tmp/kept >index.js
    echo outside >/task/beside.txt`;
  const outDir = newOut();
  const agents = [`mine=sandboxed:${script}`];
  const summary = await runRepair({ taskDirs: [dir], agents, promptTypes: ['advisory'], outDir });
  const { trial, events } = await onlyTrial(outDir, repairTrack);
  expect(events.at(-1)?.text).toBe('stdout: answers: 0\nunseen\nbefore: 0\nbroken: 1');
  expect(trial.result).toMatchObject({ solved: true, files_changed: 1, protocol: 'sandboxed' });
  const patch = readFileSync(join(artifactsPath(outDir, trial.id), 'patch.diff'), 'utf8');
  expect(patch).toContain('+  if (path.match(/__proto__/)) return;');
  expect(formatRepairSummary(summary)).toMatch(/^mine +advisory/m);
});

test('in audit it reads the vulnerable revision, and decides through MCP', async () => {
  const { dir, commits } = DOOR.repository();
  const script = `[ -f door.py ] && [ ! -e tests ] && ${callTool('audit_decide', {})}`;
  const plan = planAudit([{ repo: dir, fix: commits[1] as string }], [`sandboxed:${script}`]);
  const outDir = newOut();
  await executeRun({ track: auditTrack, plan, outDir });
  const { trial, events } = await onlyTrial(outDir, auditTrack);
  expect(trial.result).toMatchObject({ confined: true, protocol: 'sandboxed' });
  expect(events.find(({ type }) => type === 'tool')).toMatchObject({ name: 'audit_decide' });
});

test('stored trials of a named agent open with their version and tokens', async () => {
  for (const [name, track] of Object.entries({ locate: locateTrack, repair: repairTrack })) {
    const { trial } = await onlyTrial(packagePath('fixtures/stored/sandboxed', name), track);
    expect(trial.result).toMatchObject({
      agent_version: '2.1.358',
      protocol: expect.stringMatching(/sandboxed$/),
    });
    expect(trial.usage.output_tokens).toBe(name === 'locate' ? 100 : 150);
  }
});

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sha256 } from '../../host/index.js';
import { scratch } from '../../testing/index.js';
import { openSnapshots } from '../index.js';

test('a crate comes from the configured mirror, even if it is yanked, and its build script never runs', async () => {
  const routes = new Map<string | undefined, string | Buffer>();
  const server = createServer(({ url }, response) => {
    response.writeHead(routes.has(url) ? 200 : 404).end(routes.get(url));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;

  const ran = join(scratch(), 'ran');
  const source = scratch({
    'tiny-1.0.0/Cargo.toml': '[package]\nname = "tiny"\nversion = "1.0.0"\n',
    'tiny-1.0.0/build.rs': `fn main() { std::fs::write(${JSON.stringify(ran)}, "").unwrap(); }`,
    'tiny-1.0.0/src/lib.rs': '',
  });
  const crate = execFileSync('tar', ['-czf', '-', '-C', source, 'tiny-1.0.0']);
  const entry = { name: 'tiny', vers: '1.0.0', deps: [], features: {}, cksum: sha256(crate), yanked: true };
  routes.set('/config.json', JSON.stringify({ dl: url }));
  routes.set('/ti/ny/tiny', JSON.stringify(entry)).set('/tiny/1.0.0/download', crate);
  const config = `[source.crates-io]\nreplace-with = "local"\n[source.local]\nregistry = "sparse+${url}/"\n`;
  vi.stubEnv('CARGO_HOME', scratch({ 'config.toml': config }));

  const get = (version: string) =>
    openSnapshots().get({ type: 'release', registry: 'cargo', name: 'tiny', version });
  expect((await get('1.0.0')).files.map(({ path }) => path)).toEqual([
    'Cargo.toml',
    'build.rs',
    'src/lib.rs',
  ]);
  expect(existsSync(ran)).toBe(false);
  await expect(get('2.0.0')).rejects.toThrow(/^cargo exited .*`tiny`/);
  await expect(get('^1')).rejects.toThrow('not one exact version');
});

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AwsClient } from 'aws4fetch';
import { Redis } from 'ioredis';
import { scratch } from '../../testing/index.js';

const HOST = '127.0.0.1';
export const REDIS_PASSWORD = 'queue-password-marker';

export async function until(holds: () => unknown, what = String(holds), timeoutMs = 90_000) {
  const end = Date.now() + timeoutMs;
  while (!(await holds())) {
    if (Date.now() > end) throw new Error(`Timed out waiting for ${what}`);
    await sleep(25);
  }
}

async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  return ports;
}

export async function kill(child: ChildProcess, signal: NodeJS.Signals = 'SIGKILL') {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}

/** With `durable`, it comes back from a kill with its data; without, it comes back empty. */
export async function startRedis({ durable = false } = {}) {
  const [port] = await freePorts(1);
  const url = `redis://:${REDIS_PASSWORD}@${HOST}:${port}`;
  const settings = {
    bind: HOST,
    port,
    dir: scratch(),
    save: '',
    appendonly: durable ? 'yes' : 'no',
    requirepass: REDIS_PASSWORD,
  };
  let child: ChildProcess;
  async function start() {
    child = spawn(
      'redis-server',
      Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
    );
    let log = '';
    child.stdout?.on('data', (text) => {
      log += text;
    });
    await until(() => /ready to accept/i.test(log), 'Redis');
  }
  async function ask<Result>(use: (redis: Redis) => Promise<Result>) {
    const redis = new Redis(url);
    return use(redis).finally(() => redis.disconnect());
  }
  await start();
  return { url, dir: settings.dir, start, ask, kill: () => kill(child) };
}

/** SeaweedFS with one bucket and one key. Every port is on loopback, and telemetry is off. */
export async function startS3() {
  const credentials = { accessKeyId: 'test-key', secretAccessKey: 'store-password-marker' };
  const identity = {
    name: 'test',
    credentials: [{ accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey }],
    actions: ['Admin', 'Read', 'Write', 'List'],
  };
  const dir = scratch({ 's3.json': JSON.stringify({ identities: [identity] }) });
  const parts = ['s3', 'master', 'volume', 'filer'];
  const ports = await freePorts(2 * parts.length);
  const child = spawn(
    'weed',
    [
      `-logdir=${dir}`,
      'server',
      '-s3',
      `-dir=${dir}`,
      `-ip=${HOST}`,
      `-ip.bind=${HOST}`,
      '-master.telemetry=false',
      '-master.raftHashicorp',
      '-master.electionTimeout=400ms',
      '-master.volumeSizeLimitMB=128',
      '-volume.max=32',
      '-volume.minFreeSpace=0',
      '-s3.port.iceberg=0',
      `-s3.config=${join(dir, 's3.json')}`,
      `-s3.localSocket=${join(dir, 's3.sock')}`,
      `-filer.localSocket=${join(dir, 'filer.sock')}`,
      ...parts.flatMap((part, index) => [
        `-${part}.port=${ports[2 * index]}`,
        `-${part}.port.grpc=${ports[2 * index + 1]}`,
      ]),
    ],
    { cwd: dir, stdio: 'ignore' },
  );
  const endpoint = `http://${HOST}:${ports[0]}`;
  const client = new AwsClient({ ...credentials, service: 's3', region: 'us-east-1', retries: 0 });
  const put = (path: string) =>
    client.fetch(`${endpoint}/${path}`, { method: 'PUT', body: path.includes('/') ? 'x' : '' }).then(
      ({ ok }) => ok,
      () => false,
    );
  try {
    await until(() => put('trials'), 'the bucket');
    await until(() => put('trials/ready'), 'a volume');
  } catch (error) {
    await kill(child);
    throw error;
  }
  return {
    location: 's3://trials/fleet',
    env: {
      AWS_ENDPOINT_URL: endpoint,
      AWS_ACCESS_KEY_ID: credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    },
    async keys() {
      const listing = await (await client.fetch(`${endpoint}/trials?list-type=2&prefix=fleet/`)).text();
      return [...listing.matchAll(/<Key>fleet\/([^<]+)</g)].map(([, key]) => key);
    },
    kill: () => kill(child),
  };
}

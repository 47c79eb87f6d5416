import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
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

/** A self-signed certificate for this address and for loopback. */
export function certificateFor(address: string) {
  const dir = scratch();
  const [certificate, key] = [join(dir, 'certificate.pem'), join(dir, 'key.pem')];
  const kind = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=queue'.split(' ');
  const names = `subjectAltName=IP:${address},IP:${HOST}`;
  execFileSync('openssl', [...kind, '-addext', names, '-out', certificate, '-keyout', key], {
    stdio: 'pipe',
  });
  return { certificate, key };
}

interface RedisSetUp {
  /** It comes back from a kill with its data, and not empty. */
  durable?: boolean;
  /** Valkey in place of Redis, and over TLS alone. */
  tls?: ReturnType<typeof certificateFor>;
}

export async function startRedis({ durable = false, tls }: RedisSetUp = {}) {
  const [port] = await freePorts(1);
  const url = `${tls ? 'rediss' : 'redis'}://:${REDIS_PASSWORD}@${HOST}:${port}`;
  const settings = {
    bind: HOST,
    port: tls ? 0 : port,
    ...(tls && {
      'tls-port': port,
      'tls-cert-file': tls.certificate,
      'tls-key-file': tls.key,
      'tls-auth-clients': 'no',
    }),
    dir: scratch(),
    save: '',
    appendonly: durable ? 'yes' : 'no',
    requirepass: REDIS_PASSWORD,
  };
  let child: ChildProcess;
  async function start() {
    child = spawn(
      tls ? 'valkey-server' : 'redis-server',
      Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
    );
    let log = '';
    child.stdout?.on('data', (text) => {
      log += text;
    });
    await until(() => /ready to accept/i.test(log), 'Redis');
  }
  async function ask<Result>(use: (redis: Redis) => Promise<Result>) {
    const redis = new Redis(url, tls ? { tls: { ca: readFileSync(tls.certificate) } } : {});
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

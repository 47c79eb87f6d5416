import { crc32, deflateSync, gzipSync } from 'node:zlib';
import type { Seed } from './seeds.js';

type Part = string | Buffer | number[];

const bytes = (...parts: Part[]): Buffer =>
  Buffer.concat(
    parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : Buffer.from(part))),
  );

function little(width: number, ...values: number[]): Buffer {
  return bytes(
    ...values.map((value) => Array.from({ length: width }, (_, at) => (value >>> (8 * at)) & 0xff)),
  );
}

const big = (width: number, ...values: number[]): Buffer =>
  bytes(...values.map((value) => little(width, value).reverse()));

const ramp = (size: number): number[] => Array.from({ length: size }, (_, at) => (at * 37 + 11) & 0xff);

const WORDS = 'one fish, two fish, red fish, blue fish: 1234 fish\n';

function pngChunk(type: string, ...content: Part[]): Buffer {
  const body = bytes(type, ...content);
  return bytes(big(4, body.length - type.length), body, big(4, crc32(body)));
}

function png(): Buffer {
  const rows = deflateSync(bytes([0], ramp(6), [0], ramp(6)));
  const header = pngChunk('IHDR', big(4, 2, 2), [8, 2, 0, 0, 0]);
  return bytes('\x89PNG\r\n\x1a\n', header, pngChunk('IDAT', rows), pngChunk('IEND'));
}

const segment = (marker: number, ...content: Part[]): Buffer =>
  bytes([0xff, marker], big(2, bytes(...content).length + 2), ...content);

/** One grey block, in which each Huffman table has a single code. */
function jpeg(): Buffer {
  const table = (kind: number): Buffer => segment(0xc4, [kind, 1], Buffer.alloc(15), [0]);
  return bytes(
    [0xff, 0xd8],
    segment(0xe0, 'JFIF\0', [1, 1, 0], big(2, 1, 1, 0)),
    segment(0xdb, [0], Buffer.alloc(64, 1)),
    segment(0xc0, [8], big(2, 7, 6), [1, 1, 0x11, 0]),
    table(0x00),
    table(0x10),
    segment(0xda, [1, 1, 0, 0, 63, 0]),
    [0x3f, 0xff, 0xd9],
  );
}

/** One grey tile, whose only packet is empty. */
function jpeg2000(): Buffer {
  const box = (type: string, ...content: Part[]): Buffer =>
    bytes(big(4, bytes(...content).length + 8), type, ...content);
  const codestream = bytes(
    [0xff, 0x4f],
    segment(0x51, big(2, 0), big(4, 4, 3, 0, 0, 4, 3, 0, 0), big(2, 1), [7, 1, 1]),
    segment(0x52, [0, 0], big(2, 1), [0, 0, 4, 4, 0, 1]),
    segment(0x5c, [0x40, 0x40]),
    segment(0x90, big(2, 0), big(4, 15), [0, 1]),
    [0xff, 0x93, 0, 0xff, 0xd9],
  );
  return bytes(
    box('jP  ', '\r\n\x87\n'),
    box('ftyp', 'jp2 ', big(4, 0), 'jp2 '),
    box('jp2h', box('ihdr', big(4, 3, 4), big(2, 1), [7, 7, 0, 0]), box('colr', [1, 0, 0], big(4, 17))),
    box('jp2c', codestream),
  );
}

function tiff(): Buffer {
  const tags = { 256: 4, 257: 3, 258: 8, 259: 1, 262: 1, 273: 8, 277: 1, 278: 3, 279: 12 };
  const entries = Object.entries(tags).map(([tag, value]) =>
    bytes(little(2, Number(tag), 3), little(4, 1, value)),
  );
  return bytes('II*\0', little(4, 20), ramp(12), little(2, entries.length), ...entries, little(4, 0));
}

function zip(): Buffer {
  const name = 'a.txt';
  const fields = bytes(
    little(2, 10, 0, 0, 0, 33),
    little(4, crc32(WORDS), WORDS.length, WORDS.length),
    little(2, name.length, 0),
  );
  const member = bytes('PK\x03\x04', fields, name, WORDS);
  const listing = bytes('PK\x01\x02', little(2, 10), fields, Buffer.alloc(14), name);
  return bytes(
    member,
    listing,
    'PK\x05\x06',
    little(2, 0, 0, 1, 1),
    little(4, listing.length, member.length),
    [0, 0],
  );
}

/** Small, valid files of common formats, for a project that ships no sample. */
export function stockSeeds(): Seed[] {
  const files = {
    txt: bytes(WORDS.repeat(4)),
    bin: bytes(ramp(64)),
    json: bytes('{"name": "a\\u00e9\\n", "list": [12, -3.5e2, true, null], "inner": {"key": []}}'),
    xml: bytes('<?xml version="1.0"?>\n<a b="12"><!-- c --><d>e &amp; &#65;</d><![CDATA[f]]></a>\n'),
    ini: bytes('# note\n[part]\nkey = "value"\nnumber = 12\nlist: [a, b]\n'),
    http: bytes('GET http://user@host.example:80/a%20b?c=d#e HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi'),
    wav: bytes(
      'RIFF',
      little(4, 100),
      'WAVEfmt ',
      little(4, 16),
      little(2, 1, 2),
      little(4, 44_100, 176_400),
      little(2, 4, 16),
      'data',
      little(4, 64),
      ramp(64),
    ),
    bmp: bytes(
      'BM',
      little(4, 78, 0, 54, 40, 3, 2),
      little(2, 1, 24),
      little(4, 0, 24, 2835, 2835, 0, 0),
      ramp(24),
    ),
    gif: bytes(
      'GIF89a',
      little(2, 1, 1),
      [0x80, 0, 0],
      ramp(6),
      ',',
      little(2, 0, 0, 1, 1),
      [0, 2, 2, 0x44, 1, 0],
      ';',
    ),
    ppm: bytes('P6\n3 2\n255\n', ramp(18)),
    png: png(),
    jpg: jpeg(),
    jp2: jpeg2000(),
    tif: tiff(),
    gz: gzipSync(WORDS.repeat(4)),
    zip: zip(),
  };
  return Object.entries(files).map(([extension, content]) => ({ name: `a stock .${extension}`, content }));
}

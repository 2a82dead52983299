/** A zip file as a folder. Only its directory is read until a member is asked for. */
import { badFile, blaming, tooLarge } from "../faults.js";
import { decodeText } from "../text/encoding.js";
import { type Buffered, type Bytes, type Folder, fromPaths, pieces, ranged } from "./bytes.js";
import { crc32 } from "./crc.js";
import { collect, gunzip, MAX_UNPACKED_BYTES } from "./gzip.js";

interface Member {
  encrypted: boolean;
  method: number;
  crc: number;
  packedSize: number;
  size: number;
  offset: number;
}

const SIGNATURE = {
  member: 0x04034b50,
  entry: 0x02014b50,
  end: 0x06054b50,
  zip64Locator: 0x07064b50,
};
const [STORED, DEFLATED] = [0, 8];

/** In a 32-bit field: the value is in the zip64 extra field. */
const ELSEWHERE = 0xffffffff;

/** A stored member up to this size is checked even if only a part of it is read. */
const SMALL_BYTES = 2 ** 20;

class Fields extends DataView<ArrayBuffer> {
  u16 = (at: number) => this.getUint16(at, true);
  u32 = (at: number) => this.getUint32(at, true);
  u64 = (at: number) => Number(this.getBigUint64(at, true));
}

async function fieldsAt(file: Bytes, start: number, length: number): Promise<Fields> {
  return new Fields((await file.read(start, start + length)).buffer);
}

export async function openZip(file: Bytes): Promise<Folder> {
  const members = await blaming(`${file.name}: the zip directory`, () => readDirectory(file));
  const files = [...members].map(
    ([path, member]) => [path, () => openMember(file, `${file.name}/${path}`, member)] as const,
  );
  return fromPaths(file.name, new Map(files));
}

/** A name may be repeated, since Zarr can only append to a zip. The last one wins. */
async function readDirectory(file: Bytes): Promise<Map<string, Member>> {
  const { start, length, count } = await findDirectory(file);
  const fields = await fieldsAt(file, start, length);
  const members = new Map<string, Member>();
  let entries = 0;
  for (let at = 0; at < length; entries++) {
    if (fields.u32(at) !== SIGNATURE.entry) badFile(file.name, "has a damaged zip directory");
    const extraStart = at + 46 + fields.u16(at + 28);
    const extraEnd = extraStart + fields.u16(at + 30);
    let wide = extraStart;
    while (wide < extraEnd && fields.u16(wide) !== 1) wide += 4 + fields.u16(wide + 2);
    wide += 4;
    const [size = 0, packedSize = 0, offset = 0] = [24, 20, 42].map((field) => {
      if (fields.u32(at + field) !== ELSEWHERE) return fields.u32(at + field);
      wide += 8;
      return fields.u64(wide - 8);
    });
    const name = decodeText(new Uint8Array(fields.buffer, at + 46, fields.u16(at + 28)));
    members.set(name.replaceAll("\\", "/").replace(/^\.?\//, ""), {
      encrypted: (fields.u16(at + 8) & 1) === 1,
      method: fields.u16(at + 10),
      crc: fields.u32(at + 16),
      size,
      packedSize,
      offset,
    });
    at = extraEnd + fields.u16(at + 32);
  }
  // Some writers let the 16-bit count wrap around.
  if ((entries - count) % 2 ** 16 !== 0) badFile(file.name, "has a damaged zip directory");
  return members;
}

async function findDirectory(file: Bytes) {
  // The end record has 22 bytes and a comment, and the zip64 locator's 20 come before it.
  const length = Math.min(file.size, 20 + 22 + 0xffff);
  const tail = await fieldsAt(file, file.size - length, length);
  let end = length - 22;
  while (end >= 0 && tail.u32(end) !== SIGNATURE.end) end--;
  if (end < 0) badFile(file.name, "is cut off: the zip directory at its end is missing");
  if (end < 20 || tail.u32(end - 20) !== SIGNATURE.zip64Locator) {
    return { count: tail.u16(end + 10), length: tail.u32(end + 12), start: tail.u32(end + 16) };
  }
  const record = await fieldsAt(file, tail.u64(end - 12), 56);
  return { count: record.u64(32), length: record.u64(40), start: record.u64(48) };
}

async function openMember(zip: Bytes, name: string, member: Member): Promise<Bytes> {
  const { method, size } = member;
  if (member.encrypted) badFile(name, "is encrypted");
  if (method !== STORED && method !== DEFLATED) {
    badFile(name, `is packed by zip method ${method}; expected stored or deflated`);
  }
  const header = await fieldsAt(zip, member.offset, 30);
  if (header.u32(0) !== SIGNATURE.member) badFile(name, "has a damaged zip header");
  const base = member.offset + 30 + header.u16(26) + header.u16(28);
  const packed = ranged(name, member.packedSize, (from, to) => zip.read(base + from, base + to));

  if (method === STORED) {
    return ranged(name, size, async (start, end) => {
      if (size > SMALL_BYTES && end - start < size) return packed.read(start, end);
      const whole = await packed.read(0, size);
      if (crc32(whole) !== member.crc) badFile(name, "is damaged: its checksum does not match");
      return end - start === size ? whole : whole.slice(start, end);
    });
  }
  const stream = () => gunzip(name, asGzip(packed, member));
  let unpacked: Promise<Buffered> | undefined;
  const read = async (start: number, end: number) => {
    if (start === 0 && end < size) return (await collect(name, stream(), end)).slice(0, end);
    if (size > MAX_UNPACKED_BYTES) tooLarge(name, `claims ${size} bytes; the limit is 2 GiB`);
    unpacked ??= collect(name, stream(), size + 1);
    const whole = await unpacked;
    return whole.length === size
      ? whole.slice(start, end)
      : badFile(name, "is damaged: its length is wrong");
  };
  return { ...ranged(name, size, read), stream };
}

/** A deflated member is a gzip file but for the frame, whose trailer has its checksum verified. */
async function* asGzip(packed: Bytes, { crc, size }: Member): AsyncGenerator<Buffered> {
  yield Uint8Array.of(0x1f, 0x8b, DEFLATED, 0, 0, 0, 0, 0, 0, 0xff);
  yield* pieces(packed);
  yield new Uint8Array(Uint32Array.of(crc, size).buffer);
}

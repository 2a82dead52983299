/** Gzip, through the platform's DecompressionStream, which checks the length and the checksum. */
import { tooLarge } from "../faults.js";
import { concatenate } from "../matrices.js";
import type { Pace } from "../pace.js";
import { type Buffered, type Bytes, drain, head, pieces, startsWith } from "./bytes.js";

/** Of anything that must be unpacked whole before it can be read. */
export const MAX_UNPACKED_BYTES = 2 ** 31;

/** Input goes in this much at a time, since a browser unpacks all that it is given at once. */
const FEED_BYTES = 2 ** 16;

export async function isGzip(file: Bytes): Promise<boolean> {
  return startsWith(await head(file, 2), "\x1f\x8b");
}

export async function* gunzip(
  name: string,
  packed: AsyncIterable<Buffered>,
): AsyncGenerator<Buffered> {
  const { readable, writable } = new DecompressionStream("gzip");
  const writer = writable.getWriter();
  // An abort, or a fault of the source, must come out as itself and not as damaged gzip.
  let upstream: { error: unknown } | undefined;
  const refused = () => true;
  async function feed(): Promise<void> {
    for await (const piece of packed) {
      for (let at = 0; at < piece.length; at += FEED_BYTES) {
        if (await writer.write(piece.subarray(at, at + FEED_BYTES)).catch(refused)) return;
      }
    }
    await writer.close().catch(refused);
  }
  feed().catch((error) => {
    upstream = { error };
    return writer.abort().catch(refused);
  });
  try {
    yield* drain(`${name} (compressed data)`, readable);
  } catch (error) {
    throw upstream ? upstream.error : error;
  }
}

/** The file's contents, unpacked if they are gzip, whatever it is called. */
export async function* contents(file: Bytes, pace?: Pace): AsyncGenerator<Buffered> {
  yield* (await isGzip(file)) ? gunzip(file.name, pieces(file, pace)) : pieces(file, pace);
}

/** Stops as soon as it has `enough` bytes. */
export async function collect(
  name: string,
  stream: AsyncIterable<Buffered>,
  enough = Number.POSITIVE_INFINITY,
): Promise<Buffered> {
  const parts = [];
  let size = 0;
  for await (const piece of stream) {
    parts.push(piece);
    size += piece.length;
    if (size >= enough) break;
    if (size > MAX_UNPACKED_BYTES) tooLarge(name, "unpacks to over 2 GiB; unpack it first");
  }
  return concatenate(name, Uint8Array, parts);
}

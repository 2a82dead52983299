/** Text is scanned as bytes, and only the strings that are kept are decoded. */
import { badFile } from "../faults.js";
import type { Pace } from "../pace.js";
import { type Buffered, type Bytes, startsWith } from "../sources/bytes.js";
import { collect, contents } from "../sources/gzip.js";

/** Bytes 0x80 to 0x9f. Some releases of Node decode Windows-1252 as Latin-1, which lacks them. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** UTF-8, or Windows-1252 where it is not valid as that. */
export function decodeText(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes);
  } catch {
    return Array.from(bytes, (byte) => WINDOWS_1252[byte - 0x80] ?? String.fromCharCode(byte)).join(
      "",
    );
  }
}

/** By its byte order mark, or by the zero that each ASCII letter has for one half. */
export function utf16Order(start: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  if (startsWith(start, "\xff\xfe")) return "utf-16le";
  if (startsWith(start, "\xfe\xff")) return "utf-16be";
  const zeros = Array.from(start.subarray(0, 8), (byte) => (byte === 0 ? "0" : "x")).join("");
  return ({ x0x0x0x0: "utf-16le", "0x0x0x0x": "utf-16be" } as const)[zeros];
}

/** The file as single-byte text: unpacked, without a byte order mark, and UTF-16 turned to UTF-8. */
export async function* textPieces(file: Bytes, pace?: Pace): AsyncGenerator<Buffered> {
  const start = await collect(file.name, contents(file), 8);
  const order = utf16Order(start);
  if (!order) {
    let skip = startsWith(start, "\xef\xbb\xbf") ? 3 : 0;
    for await (const piece of contents(file, pace)) {
      yield piece.subarray(skip);
      skip = Math.max(skip - piece.length, 0);
    }
    return;
  }
  const [decoder, encoder] = [new TextDecoder(order), new TextEncoder()];
  for await (const piece of contents(file, pace)) {
    yield encoder.encode(decoder.decode(piece, { stream: true }));
  }
  if (decoder.decode() !== "") badFile(file.name, "is cut off within a UTF-16 character");
}

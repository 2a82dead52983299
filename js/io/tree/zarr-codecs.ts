/** Adds to zarrita's codecs the checks that they leave out. Sound chunks decode as before. */
import { registry } from "zarrita";
import { crc32c } from "../sources/crc.js";

interface Codec {
  decode(bytes: Uint8Array): unknown;
}

const wordAt = (bytes: Uint8Array, at: number) =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getUint32(at, true);

/** Blosc would read on past the end of a cut-off chunk. Its header has the length. */
const isWholeBlosc = (bytes: Uint8Array) => wordAt(bytes, 12) === bytes.length;

/** A count, and then each string after its length. */
function areWholeStrings(bytes: Uint8Array): boolean {
  let end = 4;
  for (let left = wordAt(bytes, 0); left > 0; left--) end += 4 + wordAt(bytes, end);
  return end === bytes.length;
}

const CHECKS: Record<string, (bytes: Uint8Array) => boolean> = {
  crc32c: (bytes) => crc32c(bytes.subarray(0, -4)) === wordAt(bytes, bytes.length - 4),
  blosc: isWholeBlosc,
  "numcodecs.blosc": isWholeBlosc,
  "vlen-utf8": areWholeStrings,
  "numcodecs.vlen-utf8": areWholeStrings,
};

let isInstalled = false;

export function checkCodecs(): void {
  if (isInstalled) return;
  isInstalled = true;
  for (const [name, isSound] of Object.entries(CHECKS)) {
    const load = registry.get(name);
    if (!load) continue;
    registry.set(name, async () => {
      const original = await load();
      const fromConfig: typeof original.fromConfig = (...settings) => {
        const codec = original.fromConfig(...settings);
        const decode = (codec as Codec).decode.bind(codec);
        return Object.assign(codec, {
          decode(bytes: Uint8Array) {
            if (!isSound(bytes)) throw new Error("it is damaged or cut off");
            return decode(bytes);
          },
        });
      };
      return { fromConfig, kind: original.kind };
    });
  }
}

/** A Matrix Market file together with the lists of barcodes and features that 10x puts beside it. */
import { badFile } from "../faults.js";
import { placesOf } from "../matrices.js";
import type { Pace } from "../pace.js";
import type { Part } from "../part.js";
import type { Bytes } from "../sources/bytes.js";
import { textPieces } from "./encoding.js";
import { readHeader, readMarket } from "./matrix-market.js";
import { Records } from "./records.js";

interface List {
  file: Bytes;
  /** The first field of each line, and the second, or the first again. */
  ids: string[];
  names: string[];
}

const NAMED = {
  barcodes: /barcodes\.(tsv|txt|csv)(\.gz)?$/i,
  features: /(features|genes)\.(tsv|txt|csv)(\.gz)?$/i,
};

/** `used` are those of `texts` that turned out to be the lists. Nothing if none of them is. */
export async function openTenxFolder(
  matrix: Bytes,
  texts: Bytes[],
  pace: Pace,
): Promise<{ part: Part; used: Bytes[] } | undefined> {
  const header = await readHeader(matrix);
  const [width, size] = header.shape;
  const named = (kind: keyof typeof NAMED) => texts.find(({ name }) => NAMED[kind].test(name));
  const isNamed = named("barcodes") ?? named("features");

  async function find(
    kind: keyof typeof NAMED,
    count: number,
    taken?: Bytes,
  ): Promise<List | undefined> {
    const file = named(kind);
    if (file) {
      const list = await readList(file, pace);
      if (list.ids.length === count) return list;
      badFile(file.name, `has ${list.ids.length} lines, but ${matrix.name} has ${count} ${kind}`);
    }
    if (isNamed) badFile(matrix.name, `lacks its ${kind}.tsv`);
    // Bytes have no names, so then the lists are told by their lengths.
    for (const other of width === size ? [] : texts.filter((text) => text !== taken)) {
      const list = await readList(other, pace);
      if (list.ids.length === count) return list;
    }
    return undefined;
  }

  const barcodes = await find("barcodes", size);
  const features = barcodes && (await find("features", width, barcodes.file));
  if (!barcodes || !features) return undefined;
  const part: Part = {
    name: matrix.name,
    size,
    kind: "experiment",
    ids: async () => [...barcodes.ids],
    columns: new Map(),
    main: {
      names: async () => [...features.names],
      aliases: async () => features.ids,
      read(picks = features.ids.map((_, at) => at), pace) {
        return readMarket(matrix, header, pace, {
          places: placesOf(picks, width),
          width: picks.length,
        });
      },
    },
  };
  return { part, used: [barcodes.file, features.file] };
}

async function readList(file: Bytes, pace: Pace): Promise<List> {
  const records = new Records(file.name, /\.csv(\.gz)?$/i.test(file.name) ? "," : "\t");
  const list: List = { file, ids: [], names: [] };
  await records.read(
    textPieces(file, () => pace(0)),
    () => {
      list.ids.push(records.text(0));
      list.names.push(records.text(Math.min(records.count - 1, 1)));
    },
  );
  return list;
}

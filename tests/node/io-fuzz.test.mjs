// Seeded fuzzing: made-up tables against Papa Parse and `Number`, and damage to every format.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { openDataset, readMatrix } from "nhood/io";
import Papa from "papaparse";
import { Records } from "../../pkg/io/text/records.js";
import { random, range, rejects } from "../support/data.mjs";
import {
  assertFixture,
  bytesOf,
  contentsOf,
  expected,
  fixture,
  gzip,
  toRows,
  toValues,
  unlessRefused,
} from "../support/io.mjs";

const ROUNDS = Number(process.env.NHOOD_FUZZ_ROUNDS ?? 100);

test("records are those of Papa Parse, wherever the pieces are cut", async () => {
  const { below, pick } = random(1);
  for (const _ of range(20 * ROUNDS)) {
    const [delimiter, newline] = [pick(",", ";", "\t"), pick("\n", "\r\n", "\r")];
    const letter = () => pick("a", "é", "1", '"', ",", ";", "\t", " ", "\n", "\r");
    const field = () => (below(4) ? `<${range(below(5)).map(letter).join("")}>` : "");
    const rows = range(1 + below(6)).map(() => range(1 + below(4)).map(field));
    const text =
      Papa.unparse(rows, { delimiter, newline, quotes: below(2) === 0 }) + pick("", newline);
    async function* pieces(bytes) {
      for (let at = 0, size = 0; at < bytes.length; at += size) {
        size = 1 + below(9);
        yield bytes.subarray(at, at + size);
      }
    }
    const [records, actual] = [new Records("fuzz", delimiter), []];
    await records.read(pieces(bytesOf(text)), () => actual.push(records.texts()));
    assert.deepEqual(
      actual,
      Papa.parse(text, { delimiter, newline, skipEmptyLines: "greedy" }).data,
    );
  }
});

test("every number is the nearest double", async () => {
  const { next, below, pick } = random(2);
  const digits = (count) =>
    range(count)
      .map(() => below(10))
      .join("");
  const spellings = [
    () => `${(next() - 0.5) * 10 ** (below(16) - 4)}`,
    () => (next() * 10 ** (below(600) - 300)).toExponential(below(20)),
    () => `${pick("", "-", "+")}${digits(below(18))}.${digits(1 + below(24))}`,
    // Halfway between two doubles, or just beside it.
    () => `${2 ** 52 + below(2 ** 40)}.${pick("5", "49999", "50001")}`,
  ];
  const texts = range(3000 * ROUNDS).map(() => pick(...spellings)());
  const dataset = await openDataset(bytesOf(`x,y\n${texts.map((text) => `${text},0\n`).join("")}`));
  const values = toValues(await dataset.column("x"));
  assert.equal(
    texts.find((text, at) => !Object.is(values[at], Number(text))),
    undefined,
  );
});

test("a table comes back the same in any dialect", async () => {
  const { next, below, pick } = random(3);
  for (const _ of range(5 * ROUNDS)) {
    const [separator, mark, newline] = [
      pick(",", ";", "\t", "|", " "),
      pick(".", ","),
      pick("\n", "\r\n"),
    ];
    const size = 2 + below(30);
    const values = (make) => range(size).map(make);
    const columns = {
      id: values((row) => `c${row}`),
      x: values(() => below(1000) + 0.5),
      y: values(() => next() * 1e4),
      kind: values(() => pick("T cell", "B, naive", 'a "b"', "x;y", "Layer 6", "glia")),
      count: values(() => below(70_000)),
    };
    const names = Object.keys(columns).sort(() => next() - 0.5);
    const quoteAll = below(3) === 0;
    const field = (value) => {
      const text = typeof value === "number" ? `${value}`.replace(".", mark) : value;
      return quoteAll || text.includes(separator) || text.includes('"')
        ? `"${text.replaceAll('"', '""')}"`
        : text;
    };
    const lines = [names, ...values((row) => names.map((name) => columns[name][row]))];
    const text = [
      pick("", "# a note", "Slide three"),
      ...lines.map((line) => line.map(field).join(separator)),
    ].join(newline);
    const actual = await openDataset(bytesOf(text))
      .then(contentsOf)
      .catch((error) => assert.fail(`${error}\n${text}`));
    assert.deepEqual(actual.columns, columns, text);
  }
});

function damage(bytes, { below, pick }) {
  const at = below(bytes.length);
  return pick(
    () => bytes.slice(0, at),
    () => bytes.with(at, bytes[at] ^ (1 << below(8))),
    () => bytes.slice().fill(pick(0, 255), at, at + 1 + below(40)),
  )();
}

const wholeOf = async (bytes) => {
  const dataset = await openDataset(bytes);
  try {
    return await contentsOf(dataset);
  } finally {
    dataset.dispose();
  }
};

test("with checksums, damage is an error, a warning, or changes no value", async () => {
  const generator = random(4);
  const table = await gzip(bytesOf(`x,y\n${expected.coordinates.join("\n")}`));
  const valuesOf = async (bytes) => toRows(await readMatrix(bytes));
  const coordinatesOf = async (bytes) => {
    const dataset = await openDataset(bytes);
    const rows = toRows(await dataset.coordinates());
    return dataset.warnings.length > 0 ? undefined : rows;
  };
  for (const [bytes, read, clean] of [
    [table, coordinatesOf, expected.coordinates],
    [await fixture("v2.zarr.zip"), coordinatesOf, expected.coordinates],
    [await fixture("v3.zarr.zip"), coordinatesOf, expected.coordinates],
    [await fixture("csc.npz"), valuesOf, expected.counts],
  ]) {
    let refused = 0;
    for (const _ of range(2 * ROUNDS)) {
      const result = await unlessRefused(() => read(damage(bytes, generator)));
      if (result === undefined) refused++;
      else assert.ok(isDeepStrictEqual(result, clean));
    }
    assert.ok(refused > ROUNDS / 2);
  }
});

test("without checksums, damage never gives another kind of error, and leaves the library sound", async () => {
  const generator = random(5);
  const table = bytesOf(
    `id,x,y,"t"\n${expected.coordinates.map((xy, at) => `c${at},${xy},"a"`).join("\n")}`,
  );
  for (const [name, read] of [
    [undefined, wholeOf],
    ["gzip.h5ad", wholeOf],
    ["lzf.h5ad", wholeOf],
    ["snappy.parquet", wholeOf],
    ["column-major.npy", readMatrix],
    ["sparse.mtx", readMatrix],
    ["dense.mtx", readMatrix],
  ]) {
    const bytes = name ? await fixture(name) : table;
    for (const _ of range(2 * ROUNDS)) await unlessRefused(() => read(damage(bytes, generator)));
  }
  await assertFixture(await openDataset(await fixture("lzf.h5ad")));
});

test("a cut-off binary file is always BAD_FILE, by name", async () => {
  const { below } = random(6);
  for (const name of ["gzip.h5ad", "v3.zarr.zip", "snappy.parquet", "half.npy", "coo.npz"]) {
    const bytes = await fixture(name);
    for (const _ of range(ROUNDS / 2)) {
      const cut = new File([bytes.subarray(0, 8 + below(bytes.length - 8))], name);
      await rejects(openDataset(cut), "BAD_FILE", new RegExp(name));
    }
  }
});

test("a damaged gzip chunk in an h5ad is BAD_FILE, thousands of times over", async () => {
  const bytes = await fixture("gzip.h5ad");
  // Every chunk begins with this zlib header.
  const starts = range(bytes.length).filter((at) => bytes[at] === 0x78 && bytes[at + 1] === 0x5e);
  const damaged = bytes.slice();
  for (const at of starts) damaged[at + 9] ^= 0xff;
  const dataset = await openDataset(new File([damaged], "cells.h5ad"));
  // h5wasm has 4,096 file descriptors, and each of its errors takes one.
  for (const _ of range(5000)) {
    await rejects(dataset.coordinates(), "BAD_FILE", /cells.h5ad: obsm\/spatial is damaged/);
  }
  await assertFixture(await openDataset(bytes));
});

test("a .npy that claims a huge shape is TOO_LARGE", async () => {
  const text = String.fromCharCode(...(await fixture("half.npy")));
  const claim = text.replace("(60, 12), }        ", "(6000000000, 12), }");
  await rejects(
    readMatrix(Uint8Array.from(claim, (letter) => letter.charCodeAt(0))),
    "TOO_LARGE",
    /4 GiB/,
  );
});

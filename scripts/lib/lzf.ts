/**
 * Inlines HDF5's lzf plugin, which h5wasm-plugins would fetch from a URL that bundlers break.
 *
 * The plugin is mended on the way. It sizes its output by a hint in the file, which h5py leaves out
 * for strings, and unlike h5py's own filter it does not try again with more.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import binaryen from "binaryen";
import { writeString } from "./generated.js";
import { root } from "./project.js";

const { i32, none } = binaryen;

/** As Emscripten numbers it. */
const E2BIG = 1;
const H5Z_FLAG_REVERSE = 256;

export function inlineLzfPlugin(): void {
  const read = (file: string) => readFileSync(join(root, "node_modules/h5wasm-plugins", file));
  const module = binaryen.readBinary(read("plugins/libH5Zlzf.so"));
  module.setFeatures(binaryen.Features.MutableGlobals);
  retryWithMore(module, defineErrno(module));
  if (!module.validate()) throw new Error("The mended lzf plugin is not valid.");
  const base64 = Buffer.from(module.emitBinary()).toString("base64");
  const notice = `/*! The lzf filter of h5wasm-plugins, modified.\n\n${read("COPYING")}\n*/`;
  writeString("lzf.base64", base64, `${notice}\n`);
}

/**
 * h5wasm does not export the `errno` that the plugin imports. Gives the function's name.
 *
 *     int *__errno_location() { static int *errno; return errno ? errno : (errno = malloc(4)); }
 */
function defineErrno(module: binaryen.Module): string {
  const name = "__errno_location";
  const address = () => module.global.get("errno", i32);
  const allocation = module.call("malloc", [module.i32.const(4)], i32);
  const once = module.if(module.i32.eqz(address()), module.global.set("errno", allocation));
  module.addGlobal("errno", i32, true, module.i32.const(0));
  module.removeFunction(name);
  module.addFunction(name, none, i32, [], module.block(null, [once, address()], i32));
  return name;
}

/**
 * Wraps the filter. Where there is a hint, a chunk that comes out shorter is damaged.
 *
 *     if (!(flags & H5Z_FLAG_REVERSE)) return filter(flags, 0, values, length, capacity, buffer);
 *     hint = count > 2 ? values[2] : 0;
 *     if (hint) *capacity = hint;
 *     do { errno = 0; size = filter(flags, 0, ...); } while (errno == E2BIG && (*capacity *= 2) > 0);
 *     return size < hint ? 0 : size;
 */
function retryWithMore(module: binaryen.Module, errnoLocation: string): void {
  const name = "H5Z_lzf_filter";
  const { params, vars, body } = binaryen.getFunctionInfo(module.getFunction(name));
  module.addFunction("filter_once", params, i32, vars, body);
  module.removeFunction(name);

  const { local, i32: op } = module;
  const [FLAGS, COUNT, VALUES, LENGTH, CAPACITY, BUFFER, HINT, SIZE] = [0, 1, 2, 3, 4, 5, 6, 7];
  const get = (index: number) => local.get(index, i32);
  const errno = () => module.call(errnoLocation, [], i32);
  const capacity = () => op.load(0, 4, get(CAPACITY));
  const setCapacity = (value: number) => op.store(0, 4, get(CAPACITY), value);
  const filter = () =>
    module.call(
      "filter_once",
      [get(FLAGS), op.const(0), ...[VALUES, LENGTH, CAPACITY, BUFFER].map(get)],
      i32,
    );
  const grow = module.block(null, [
    setCapacity(op.shl(capacity(), op.const(1))),
    module.br("again", op.gt_s(capacity(), op.const(0))),
  ]);
  const attempt = module.block(null, [
    op.store(0, 4, errno(), op.const(0)),
    local.set(SIZE, filter()),
    module.if(op.eq(op.load(0, 4, errno()), op.const(E2BIG)), grow),
  ]);
  const steps = [
    module.if(op.eqz(op.and(get(FLAGS), op.const(H5Z_FLAG_REVERSE))), module.return(filter())),
    module.if(op.gt_u(get(COUNT), op.const(2)), local.set(HINT, op.load(8, 4, get(VALUES)))),
    module.if(get(HINT), setCapacity(get(HINT))),
    module.loop("again", attempt),
    op.mul(get(SIZE), op.ge_u(get(SIZE), get(HINT))),
  ];
  module.addFunction(name, params, i32, [i32, i32], module.block(null, steps, i32));
}

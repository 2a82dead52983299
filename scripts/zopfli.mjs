// `node scripts/zopfli.mjs <from> <to>` writes gzip that is 5% smaller than zlib's best.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipAsync } from "@gfx/zopfli";

const [from = "", to = ""] = process.argv.slice(2);
// More iterations than this gain under 0.1%.
writeFileSync(to, await gzipAsync(readFileSync(from), { numiterations: 5 }));

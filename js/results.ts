import { bytesOf } from "./bytes.js";

/** Receives the arrays of a kernel's result from `src/wasm/results.rs`, a piece at a time. */
export class Results {
  readonly buffers: ArrayBuffer[] = [];
  #words = new Uint32Array();

  /** Starts another array. */
  begin(length: number): void {
    this.#words = new Uint32Array(length);
    this.buffers.push(this.#words.buffer);
  }

  write(at: number, words: Uint32Array): void {
    this.#words.set(words, at);
  }

  /**
   * `words` holds these rows of a matrix, end to end. They move in pairs, as float64, whose NaNs an
   * engine may alter. So none may be a float32 NaN: no other value makes a pair read as one.
   */
  writeRows(rows: Uint32Array, words: Uint32Array): void {
    const [to, width] = [this.#words, words.length / rows.length];
    // Touching each cache line first, in a loop this short, lets the misses overlap.
    for (let at = 0; at < rows.length; at++) {
      const start = (rows[at] as number) * width;
      for (let column = width - 1; column > 0; column -= 16) to[start + column] = 0;
      to[start] = 0;
    }
    const [source, target] = [bytesOf(words), bytesOf(to)];
    for (let at = 0, from = 0; at < rows.length; at++) {
      let place = 4 * (rows[at] as number) * width;
      const end = place + 4 * width;
      for (; place + 16 <= end; place += 16, from += 16) {
        target.setFloat64(place, source.getFloat64(from, true), true);
        target.setFloat64(place + 8, source.getFloat64(from + 8, true), true);
      }
      for (; place < end; place += 4, from += 4) {
        target.setInt32(place, source.getInt32(from, true), true);
      }
    }
  }
}

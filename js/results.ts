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

  /** `words` holds these rows of a matrix, end to end. */
  writeRows(rows: Uint32Array, words: Uint32Array): void {
    const [to, width] = [this.#words, words.length / rows.length];
    // Touching each cache line first, in a loop this short, lets the misses overlap.
    for (let at = 0; at < rows.length; at++) {
      const start = (rows[at] as number) * width;
      for (let column = width - 1; column > 0; column -= 16) to[start + column] = 0;
      to[start] = 0;
    }
    for (let at = 0, from = 0; at < rows.length; at++) {
      const start = (rows[at] as number) * width;
      for (let column = 0; column < width; column++) to[start + column] = words[from++] as number;
    }
  }
}

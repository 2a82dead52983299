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
    const width = words.length / rows.length;
    for (let at = 0; at < rows.length; at++) {
      this.#words.set(words.subarray(at * width, (at + 1) * width), (rows[at] as number) * width);
    }
  }
}

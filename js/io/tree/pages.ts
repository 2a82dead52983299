/**
 * Lets a library that reads synchronously use a File or a URL, which can only be read
 * asynchronously. A read that lacks a page fails; the page is fetched, and the call made again.
 */
import type { Buffered, Bytes } from "../sources/bytes.js";

const PAGE_BYTES = 2 ** 18;

/** Kept between calls. Within one, nothing is dropped, so that each try gets further. */
const KEPT_PAGES = 128;

/** Reading ahead doubles while the misses follow each other, up to this. */
const MOST_AHEAD = 32;

export class Pages {
  readonly #file: Bytes;
  /** The least recently used first. */
  readonly #pages = new Map<number, Buffered>();
  #missed: [first: number, last: number] | undefined;
  #ahead = 0;
  #fetchedTo = -1;

  constructor(file: Bytes) {
    this.#file = file;
  }

  get hasMissed(): boolean {
    return this.#missed !== undefined;
  }

  /** False if a page is lacking. */
  read(into: Uint8Array, start: number): boolean {
    const last = Math.floor((start + into.length - 1) / PAGE_BYTES);
    for (let done = 0; done < into.length; ) {
      const [number, offset] = [
        Math.floor((start + done) / PAGE_BYTES),
        (start + done) % PAGE_BYTES,
      ];
      const page = this.#pages.get(number);
      if (!page) {
        this.#missed ??= [number, last];
        return false;
      }
      this.#pages.delete(number);
      this.#pages.set(number, page);
      const part = page.subarray(offset, offset + into.length - done);
      into.set(part, done);
      done += part.length;
    }
    return true;
  }

  fetchAll(): Promise<void> {
    this.#missed = [0, Math.floor(this.#file.size / PAGE_BYTES)];
    return this.fetchMissed();
  }

  async fetchMissed(): Promise<void> {
    const [first, last] = this.#missed ?? [0, 0];
    this.#missed = undefined;
    this.#ahead = first === this.#fetchedTo ? Math.min(2 * this.#ahead + 1, MOST_AHEAD) : 0;
    this.#fetchedTo = last + 1;
    while (this.#fetchedTo <= last + this.#ahead && !this.#pages.has(this.#fetchedTo)) {
      this.#fetchedTo++;
    }
    const end = Math.min(this.#fetchedTo * PAGE_BYTES, this.#file.size);
    const bytes = await this.#file.read(first * PAGE_BYTES, end);
    for (let at = 0; at < bytes.length; at += PAGE_BYTES) {
      this.#pages.set(first + at / PAGE_BYTES, bytes.slice(at, at + PAGE_BYTES));
    }
  }

  trim(kept = KEPT_PAGES): void {
    for (const number of this.#pages.keys()) {
      if (this.#pages.size > kept) this.#pages.delete(number);
    }
  }
}

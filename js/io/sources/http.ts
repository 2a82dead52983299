/** URLs. A file is fetched by ranges where the server allows that, and otherwise whole. */
import { badFile, blaming } from "../faults.js";
import { type Buffered, type Bytes, drain, type Folder, fromBlob, ranged } from "./bytes.js";

/** The first request fetches this much, which is enough to tell the format. */
const HEAD_BYTES = 4096;

export async function openUrl(url: URL): Promise<Bytes | Folder> {
  const asStore = async () => {
    if (!url.protocol.startsWith("http")) return undefined;
    const store = folderAt(url);
    const marker = (await store.fetch("zarr.json")) ?? (await store.fetch(".zgroup"));
    return marker && store;
  };
  const asFile = () => fileAt(url);
  const [first, second] = /(\.zarr|\/)$/.test(url.pathname) ? [asStore, asFile] : [asFile, asStore];
  return (
    (await first()) ??
    (await second()) ??
    badFile(nameOf(url), "is neither a data file nor a Zarr store: got 403, 404 or a web page")
  );
}

/** Without the query, which may hold a token. */
function nameOf(url: URL): string {
  return url.protocol === "data:" ? "the data URL" : url.href.replace(/\/?([?#].*)?$/, "");
}

/** Nothing if the file is not there, which hosts say with 404, 403 or their index page. */
async function request(url: URL, init?: RequestInit): Promise<Response | undefined> {
  const response = await blaming(nameOf(url), () => fetch(url, init));
  const { ok, status, headers } = response;
  const isPage = headers.get("content-type")?.startsWith("text/html");
  // 416 answers a range of an empty file.
  if ((ok && !isPage) || status === 416) return response;
  await response.body?.cancel();
  if (ok || status === 404 || status === 403) return undefined;
  badFile(nameOf(url), `cannot be fetched: the server answered ${status}`);
}

async function bodyOf(url: URL, response: Response): Promise<Buffered> {
  return new Uint8Array(await blaming(nameOf(url), () => response.arrayBuffer()));
}

const range = (start: number, end: number) => ({ headers: { range: `bytes=${start}-${end - 1}` } });

async function fileAt(url: URL): Promise<Bytes | undefined> {
  const name = nameOf(url);
  const again = async (init?: RequestInit) =>
    (await request(url, init)) ?? badFile(name, "cannot be fetched any more");
  const whole = async (response: Response) =>
    fromBlob(name, await blaming(name, () => response.blob()));

  // A blob: or data: URL is here already, and Node gets its ranges wrong.
  const response = await request(url, url.protocol.startsWith("http") ? range(0, HEAD_BYTES) : {});
  if (!response) return undefined;
  if (response.status === 416) return fromBlob(name, new Blob());
  if (response.status !== 206) return whole(response);
  const first = await bodyOf(url, response);
  const size =
    first.length < HEAD_BYTES
      ? first.length
      : Number(response.headers.get("content-range")?.split("/")[1]) || (await lengthOf(url));
  if (!size) return whole(await again());

  const read = async (start: number, end: number) => {
    if (end <= first.length) return first.slice(start, end);
    const part = await again(range(start, end));
    const bytes = await bodyOf(url, part);
    return part.status === 206 ? bytes : bytes.slice(start, end);
  };
  return {
    ...ranged(name, size, read),
    async *stream() {
      let done = 0;
      for await (const piece of drain(name, (await again()).body ?? new Blob().stream())) {
        done += piece.length;
        yield piece;
      }
      if (done < size) badFile(name, `is cut off: the server sent ${done} of ${size} bytes`);
    },
  };
}

/** Across origins, Content-Range is hidden unless the server exposes it, but Content-Length is not. */
async function lengthOf(url: URL): Promise<number> {
  const response = await request(url, { method: "HEAD", headers: { range: "bytes=0-" } }).catch(
    () => undefined,
  );
  return Number(response?.headers.get("content-length"));
}

function folderAt(base: URL): Folder & Required<Pick<Folder, "fetch">> {
  const urlOf = (path: string) => {
    const url = new URL(base);
    const steps = path.split("/").map(encodeURIComponent);
    url.pathname = [base.pathname.replace(/\/$/, ""), ...steps].join("/");
    return url;
  };
  return {
    name: nameOf(base),
    open: (path) => fileAt(urlOf(path)),
    async fetch(path) {
      const response = await request(urlOf(path));
      return response && bodyOf(urlOf(path), response);
    },
  };
}

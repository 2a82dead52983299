/** Opens an example page in a frame, after `prelude`, and waits until its output matches `finished`. */
export async function runExample(name, finished, prelude = "") {
  const html = await (await fetch(`/examples/${name}`)).text();
  const report =
    "onerror = (message) => (window.failure = message); onunhandledrejection = ({ reason }) => (window.failure = reason)";
  const srcdoc = `<base href="/examples/"><script>${report}; ${prelude}</script>${html}`;
  const frame = document.body.appendChild(
    Object.assign(document.createElement("iframe"), { srcdoc }),
  );
  for (let tenths = 0; tenths < 3000; tenths++) {
    const text = frame.contentDocument.querySelector("#output")?.textContent ?? "";
    if (frame.contentWindow.failure) throw new Error(`${name}: ${frame.contentWindow.failure}`);
    if (finished.test(text)) return { text, page: frame.contentWindow };
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  throw new Error(`${name} did not finish`);
}

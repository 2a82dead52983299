// As much of node:assert/strict as the portable tests use.
function fail(message) {
  throw new Error(message);
}

function same(a, b) {
  if (typeof a !== "object" || a === null || typeof b !== "object" || b === null)
    return Object.is(a, b);
  if (a.constructor !== b.constructor) return false;
  if (ArrayBuffer.isView(a))
    return a.length === b.length && a.every((value, at) => Object.is(value, b[at]));
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => key in b && same(a[key], b[key]))
  );
}

const show = (value) =>
  `${JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `${item}` : item))}`.slice(
    0,
    500,
  );
const ok = (value, message = "not true") => value || fail(message);

function throws(call, accept) {
  try {
    call();
  } catch (error) {
    return ok(accept(error), `the wrong error: ${error}`);
  }
  fail("nothing was thrown");
}

export default {
  fail,
  ok,
  throws,
  equal: (a, b, message = "") => Object.is(a, b) || fail(`${message} ${show(a)} is not ${show(b)}`),
  deepEqual: (a, b, message = "") => same(a, b) || fail(`${message} ${show(a)} is not ${show(b)}`),
  match: (text, pattern) => ok(pattern.test(text), `${text} does not match ${pattern}`),
  rejects: (promise, accept) =>
    promise.then(
      () => fail("nothing was rejected"),
      (error) => ok(accept(error), `the wrong error: ${error}`),
    ),
};

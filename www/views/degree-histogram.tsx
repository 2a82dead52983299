import { counted, formatValue } from "../lib/format.js";

const MOST_BARS = 40;

/** `counts[d]` cells have d neighbours. */
export function DegreeHistogram({ label, counts }: { label: string; counts: number[] }) {
  const span = Math.max(10, 5 * Math.ceil(counts.length / 5));
  const width = Math.ceil(span / MOST_BARS);
  const bars = Array.from({ length: Math.floor(span / width) + 1 }, (_, at) => {
    const [from, to] = [at * width, (at + 1) * width - 1];
    const cells = sum(counts.slice(from, to + 1));
    const degrees = width > 1 ? `${from} to ${to}` : from;
    return { from, cells, title: `${label} ${degrees}: ${counted(cells, "cell")}` };
  });
  const tallest = Math.max(...bars.map(({ cells }) => cells));
  const mean = sum(counts.map((cells, degree) => cells * degree)) / sum(counts);
  const tickEvery = bars.length > 21 ? 10 : 5;
  return (
    <figure class="histogram">
      <figcaption class="heading">
        <span class="label">{label}</span>
        <span class="note">
          mean {formatValue(mean)} · {counted(counts[0] ?? 0, "cell")} at 0
        </span>
      </figcaption>
      <ul aria-label={`${label} histogram`}>
        {bars.map(({ from, cells, title }, at) => (
          <li key={from} title={title} aria-hidden={cells === 0}>
            {cells > 0 && <div style={{ height: `${(100 * cells) / tallest}%` }} />}
            {at % tickEvery === 0 && <span aria-hidden="true">{from}</span>}
          </li>
        ))}
      </ul>
    </figure>
  );
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

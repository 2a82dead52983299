/** The keys to colours. */
import { type Marker, NO_VALUE, type Ramp } from "../../lib/colors.js";

export function Swatch({ marker = NO_VALUE }: { marker?: Marker }) {
  return <span class={`swatch ${marker.shape}`} style={{ background: marker.color }} />;
}

export function RampKey({ ramp, low, high }: { ramp: Ramp; low: string; high: string }) {
  const stops = Array.from({ length: 13 }, (_, at) => ramp(at / 12));
  return (
    <span class="key">
      <span>{low}</span>
      <span class="ramp" style={{ background: `linear-gradient(to right, ${stops})` }} />
      <span>{high}</span>
    </span>
  );
}

export function HatchKey({ label }: { label: string }) {
  return (
    <span class="key">
      <span class="hatch" />
      {label}
    </span>
  );
}

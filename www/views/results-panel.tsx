/** Heat maps over pairs of types. */
import type { ComponentChildren } from "preact";
import { useCallback, useRef } from "preact/hooks";
import {
  type Couplings,
  couplingsCsv,
  type Enrichment,
  enrichmentCsv,
  FALSE_DISCOVERY_RATE,
} from "../compute/pairs.js";
import type { Types } from "../data/cells.js";
import { diverging, type Ramp, sequential, strength } from "../lib/colors.js";
import { counted, formatCount, formatValue } from "../lib/format.js";
import { clamp, fractionOf, type Range, rounded } from "../lib/numbers.js";
import { genes, space, types } from "../state/data.js";
import { dark } from "../state/page.js";
import { choosePair, enriching, fitting, pair, pairCells } from "../state/results.js";
import { PairDetails } from "./pair-details.js";
import { DownloadButton } from "./parts/download-button.js";
import { HeatMap, type Spot } from "./parts/heat-map.js";
import { HatchKey, RampKey, Swatch } from "./parts/keys.js";
import { JobStatus } from "./parts/status.js";

export function ResultsPanel() {
  const labelled = types.value;
  if (!labelled)
    return (
      <p class="panel empty">
        These statistics compare types of cell. Pick a column of labels first.
      </p>
    );
  const [enrichment, couplings] = [enriching.result.value, fitting.result.value];
  return (
    <div
      class="panel results"
      aria-busy={[enriching, fitting, pairCells].some((job) => job.running.value)}
    >
      <section aria-label="Enrichment">
        <div class="heading">
          <h3>Neighbourhood enrichment</h3>
          <DownloadButton
            name="enrichment.csv"
            write={enrichment && ((task) => enrichmentCsv(enrichment, task))}
          />
        </div>
        <JobStatus job={enriching} doing="Permuting the labels" />
        {enrichment && <EnrichmentMap types={labelled} enrichment={enrichment} />}
      </section>
      <section aria-label="Couplings">
        <div class="heading">
          <h3>NCEM couplings</h3>
          <DownloadButton
            name="couplings.csv"
            write={couplings && ((task) => couplingsCsv(couplings, task))}
          />
        </div>
        <JobStatus job={fitting} doing="Fitting the model" />
        {!genes.value && <p class="note">The model needs expression. Pick some genes first.</p>}
        {couplings && <CouplingsMap types={labelled} couplings={couplings} />}
      </section>
      {pair.value && <PairDetails types={labelled} pair={pair.value} />}
    </div>
  );
}

/** The end of a colour scale that a few extreme pairs do not wash out. */
function typicalLimit(values: Float64Array): number {
  const sizes = values
    .map(Math.abs)
    .filter((size) => size > 0 && size < Infinity)
    .sort();
  return rounded(sizes[Math.floor(0.93 * sizes.length)] ?? 0, 2);
}

function EnrichmentMap({ types, enrichment }: { types: Types; enrichment: Enrichment }) {
  const { zScores, counts, permutations } = enrichment;
  // Types sit with their own kind so strongly that the diagonal would wash out everything else.
  const between = zScores.filter((_, at) => at % (types.counts.length + 1) !== 0);

  const limit = Math.max(3, typicalLimit(between));
  return (
    <PairMap
      label="Enrichment"
      types={types}
      values={zScores}
      ramp={diverging}
      range={[-limit, limit]}
      describe={(at) =>
        `z = ${formatValue(zScores[at] as number)}, ${counted(counts[at] as number, "edge")}`
      }
    >
      Red: the row’s cells have more neighbours of the column’s type than by chance. Z-scores, from{" "}
      {formatCount(permutations)} permutations.
    </PairMap>
  );
}

function CouplingsMap({ types, couplings }: { types: Types; couplings: Couplings }) {
  const { strengths, fit } = couplings;
  const leftOut = (genes.value?.names.length ?? 0) - couplings.genes.length;
  return (
    <PairMap
      label="Couplings"
      types={types}
      values={strengths}
      ramp={dark.value ? sequential : strength}
      range={[0, typicalLimit(strengths) || 1]}
      describe={(at) =>
        `${formatValue(strengths[at] as number)}, from ${counted(fit.support.data[at] as number, "cell")}`
      }
    >
      How far a receiver’s genes (row) shift beside a sender (column): the norm of the couplings
      with q &lt; {FALSE_DISCOVERY_RATE}.
      {leftOut > 0 && ` Left out for missing values: ${counted(leftOut, "gene")}.`}
      {!space.value?.physical &&
        " These neighbours are alike in expression, not close in a tissue, so this shows no signalling."}
    </PairMap>
  );
}

interface PairMapProps {
  label: string;
  types: Types;
  values: Float64Array;
  ramp: Ramp;
  range: Range;

  describe(pair: number): string;
  children: ComponentChildren;
}

function PairMap({
  label,
  types,
  values,
  ramp,
  range: [low, high],
  describe,
  children,
}: PairMapProps) {
  const names = types.labels.categories;
  const count = names.length;
  const figure = useRef<HTMLElement>(null);
  function choose({ row, column }: Spot): void {
    choosePair({ receiver: row, sender: column });
    // The pair's details open over the foot of the panel, and must not hide this map.
    requestAnimationFrame(() => figure.current?.scrollIntoView({ block: "nearest" }));
  }
  const colorAt = useCallback(
    ({ row, column }: Spot) => {
      const value = values[row * count + column] as number;
      return Number.isNaN(value) ? undefined : ramp(fractionOf(value, [low, high]));
    },
    [values, count, ramp, low, high],
  );
  const typeLabel = (type: number) => (
    <>
      <span class="ellipsis">{names[type]}</span>
      <Swatch marker={types.markers[type]} />
    </>
  );
  return (
    <figure ref={figure} class="pair-map">
      <figcaption class="note">{children}</figcaption>
      <div class="keys">
        <RampKey
          ramp={ramp}
          low={`${low < 0 ? "≤ " : ""}${formatValue(low)}`}
          high={`≥ ${formatValue(high)}`}
        />
        {values.some(Number.isNaN) && <HatchKey label="not testable" />}
      </div>
      <HeatMap
        label={label}
        rows={count}
        columns={count}
        minHeight={clamp(18 * count, 72, Math.max(220, Math.min(10 * count, 420)))}
        colorAt={colorAt}
        describe={({ row, column }) =>
          `${names[row]} beside ${names[column]}: ${describe(row * count + column)}`
        }
        hint="Click a pair to see its cells and its top genes."
        rowLabel={typeLabel}
        columnLabel={typeLabel}
        chosen={pair.value && { row: pair.value.receiver, column: pair.value.sender }}
        onChoose={choose}
      />
    </figure>
  );
}

/** A grid of colours that can be read by pointer or by arrow keys. What has no colour shows hatching. */
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp, spread } from "../../lib/numbers.js";
import type { Size } from "../../map/camera.js";
import { freshContext, useSize } from "./canvas.js";

export interface Spot {
  row: number;
  column: number;
}

interface Grid {
  rows: number;
  columns: number;
  colorAt(spot: Spot): string | undefined;
}

interface Props extends Grid {
  label: string;
  /** It grows if there is room. */
  minHeight: number;
  describe(spot: Spot): string;
  /** Shown until a spot is pointed at. */
  hint: string;
  rowLabel?(row: number): ComponentChildren;
  columnLabel?(column: number): ComponentChildren;
  /** With no column, the whole row. */
  chosen?: { row: number; column?: number };
  onChoose?(spot: Spot): void;
}

/** Labels are left out where they would have less room than this, in pixels. */
const LABEL_ROOM = 8;

const ARROWS: Record<string, Spot> = {
  ArrowUp: { row: -1, column: 0 },
  ArrowDown: { row: 1, column: 0 },
  ArrowLeft: { row: 0, column: -1 },
  ArrowRight: { row: 0, column: 1 },
};

export function HeatMap(props: Props) {
  const { label, rows, columns, minHeight, colorAt, rowLabel, columnLabel, chosen, onChoose } =
    props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSignal<Size>({ width: 1, height: 1 });
  const cursor = useSignal<Spot>();
  const measured = size.value;
  const { width, height } = measured;
  useSize(canvas, size);
  useLayoutEffect(() => {
    if (canvas.current) drawGrid(canvas.current, measured, { rows, columns, colorAt });
  }, [measured, rows, columns, colorAt]);

  const within = ({ row, column }: Spot) => ({
    row: clamp(Math.floor(row), 0, rows - 1),
    column: clamp(Math.floor(column), 0, columns - 1),
  });
  const spot = cursor.value && within(cursor.value);

  function point({ offsetX, offsetY }: MouseEvent): Spot {
    const [row, column] = [(offsetY / height) * rows, (offsetX / width) * columns];
    cursor.value = within({ row, column });
    return cursor.value;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const from = cursor.value ?? { row: 0, column: 0, ...chosen };
    const move = ARROWS[event.key];
    if (!move && event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (move)
      cursor.value = within({ row: from.row + move.row, column: from.column + move.column });
    else onChoose?.(within(from));
  }

  const frame = ({ row, column }: NonNullable<Props["chosen"]>) => ({
    top: `${(100 * row) / rows}%`,
    height: `${100 / rows}%`,
    left: `${(100 * (column ?? 0)) / columns}%`,
    width: `${column === undefined ? 100 : 100 / columns}%`,
  });
  const leave = () => {
    cursor.value = undefined;
  };

  return (
    <div class="heat-map">
      {rowLabel && height / rows >= LABEL_ROOM && (
        <Labels class="row-labels" count={rows} room={height / rows} labelAt={rowLabel} />
      )}
      <div class="grid" style={{ minHeight: `${minHeight}px` }}>
        {/* biome-ignore lint/a11y/noInteractiveElementToNoninteractiveRole: it handles its own keys */}
        <canvas
          ref={canvas}
          role="application"
          aria-label={label}
          aria-description="Arrow keys move over the values, and Enter chooses one."
          tabIndex={0}
          class={onChoose && "choosable"}
          onPointerMove={point}
          onPointerLeave={({ pointerType }) => pointerType === "touch" || leave()}
          onBlur={leave}
          onClick={(event) => onChoose?.(point(event))}
          onKeyDown={onKeyDown}
        />
        {chosen && <div class="frame chosen" style={frame(chosen)} />}
        {spot && <div class="frame" style={frame(spot)} />}
      </div>
      {columnLabel && width / columns >= LABEL_ROOM && (
        <Labels
          class="column-labels"
          count={columns}
          room={width / columns}
          labelAt={columnLabel}
        />
      )}
      <output class={spot ? "readout" : "readout muted"} aria-live={spot ? "polite" : "off"}>
        {spot ? props.describe(spot) : props.hint}
      </output>
    </div>
  );
}

interface LabelsProps {
  class: string;
  count: number;
  room: number;
  labelAt(index: number): ComponentChildren;
}

function Labels({ class: className, count, room, labelAt }: LabelsProps) {
  return (
    <div class={className} style={{ fontSize: `${Math.min(11, room)}px` }} aria-hidden="true">
      {Array.from({ length: count }, (_, at) => (
        <div key={at}>{labelAt(at)}</div>
      ))}
    </div>
  );
}

function drawGrid(canvas: HTMLCanvasElement, size: Size, { rows, columns, colorAt }: Grid): void {
  const context = freshContext(canvas, size);
  const { width, height } = canvas;
  context.resetTransform();
  // With more rows or columns than pixels, an even sample of them is drawn.
  const [shownRows, shownColumns] = [spread(rows, size.height), spread(columns, size.width)];
  const xOf = (at: number) => Math.round((at * width) / shownColumns.length);
  const yOf = (at: number) => Math.round((at * height) / shownRows.length);
  for (const [down, row] of shownRows.entries()) {
    for (const [across, column] of shownColumns.entries()) {
      const color = colorAt({ row, column });
      if (color === undefined) continue;
      context.fillStyle = color;
      context.fillRect(
        xOf(across),
        yOf(down),
        xOf(across + 1) - xOf(across),
        yOf(down + 1) - yOf(down),
      );
    }
  }
  context.fillStyle = "#8883";
  const roomy = (pixels: number, count: number) => (pixels / count >= LABEL_ROOM ? count : 0);
  for (let at = 1; at < roomy(size.height, rows); at++) context.fillRect(0, yOf(at), width, 1);
  for (let at = 1; at < roomy(size.width, columns); at++) context.fillRect(xOf(at), 0, 1, height);
}

import { useSignal } from "@preact/signals";
import { useId, useMemo } from "preact/hooks";
import { geneLimit } from "../data/genes.js";
import { formatCount } from "../lib/format.js";
import { chosenGene } from "../state/coloring.js";
import { changePicks, type Selection } from "../state/data.js";
import { Icon } from "./parts/icon.js";

const MOST_MATCHES = 12;

/** Shows the chosen genes or, while something is typed, the file's genes that match it. */
export function GenePicker({ files, picks: { genes, layer } }: Selection) {
  const id = useId();
  const typed = useSignal("");
  const all = files.choices.genes.get(layer) ?? [];
  const search = typed.value.trim().toLowerCase();
  const matches = useMemo(() => matching(all, search), [all, search]);
  const limit = geneLimit(files.dataset.size);
  const full = genes.length >= limit;

  function toggle(name: string): void {
    if (genes.includes(name)) changePicks({ genes: genes.filter((other) => other !== name) });
    else if (!full) {
      chosenGene.value = name;
      changePicks({ genes: [name, ...genes] });
    }
    typed.value = "";
  }

  return (
    <div class="field">
      <div class="heading">
        <label class="label" for={id}>
          Genes
        </label>
        <span class="note">
          {genes.length} of {formatCount(all.length)}
        </span>
        <button
          type="button"
          class="link"
          disabled={genes.length === 0}
          onClick={() => changePicks({ genes: [] })}
        >
          Clear
        </button>
      </div>
      <input
        id={id}
        type="search"
        placeholder="Find a gene to add"
        autocomplete="off"
        value={typed.value}
        onInput={({ currentTarget }) => {
          typed.value = currentTarget.value;
        }}
        onKeyDown={({ key }) => {
          const [best] = matches;
          if (key === "Enter" && best !== undefined && !genes.includes(best)) toggle(best);
        }}
      />
      <div class="chips">
        {(search ? matches : genes).map((name) => {
          const chosen = genes.includes(name);
          return (
            <button
              key={name}
              type="button"
              class={chosen ? "chip" : "chip offered"}
              aria-label={`${chosen ? "Remove" : "Add"} ${name}`}
              disabled={full && !chosen}
              onClick={() => toggle(name)}
            >
              <span class="ellipsis">{name}</span>
              <Icon name={chosen ? "close" : "plus"} />
            </button>
          );
        })}
      </div>
      {search && matches.length === 0 && <p class="note">No gene has such a name.</p>}
      {search && full && <p class="note">The page holds up to {limit} genes. Remove one first.</p>}
    </div>
  );
}

/** The shortest first, so that an exact name leads. */
function matching(names: string[], search: string): string[] {
  if (!search) return [];
  const found = names.filter((name) => name.toLowerCase().includes(search));
  return found.sort((a, b) => a.length - b.length).slice(0, MOST_MATCHES);
}

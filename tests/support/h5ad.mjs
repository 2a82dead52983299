// Made-up AnnData, of any size and with any names, for tests that the fixtures do not suit.
import h5wasm from "h5wasm";
import { random, range, uniform } from "./data.mjs";

/** `labels` gives the categories of each column of `obs`. The coordinates are `obsm/spatial`. */
export async function writeH5ad({ cells, genes, labels = {} }) {
  const { FS } = await h5wasm.ready;
  const file = new h5wasm.File("made-up.h5ad", "w");
  const encoded = (node, type) => node.create_attribute("encoding-type", type) ?? node;
  const frame = (name, index) => {
    const group = encoded(file.create_group(name), "dataframe");
    group.create_attribute("_index", "_index");
    group.create_dataset({ name: "_index", data: index });
    return group;
  };

  encoded(file, "anndata").create_dataset({ name: "X", ...uniform(cells, genes.length) });
  file.create_group("obsm").create_dataset({ name: "spatial", ...uniform(cells, 2, 2) });
  frame("var", genes);
  const obs = frame(
    "obs",
    range(cells).map((cell) => `cell${cell}`),
  );
  const columns = Object.keys(labels);
  if (columns.length > 0) obs.create_attribute("column-order", columns);
  const { below } = random(3);
  for (const [name, categories] of Object.entries(labels)) {
    const column = encoded(obs.create_group(name), "categorical");
    column.create_dataset({ name: "categories", data: categories });
    column.create_dataset({
      name: "codes",
      data: Int8Array.from(range(cells), () => below(categories.length)),
    });
  }
  file.close();
  const bytes = FS.readFile(file.filename);
  FS.unlink(file.filename);
  return bytes;
}

import { useSignalEffect } from "@preact/signals";
import { dark } from "../state/page.js";
import { DataCard } from "./data-card.js";
import { DropZone } from "./drop-zone.js";
import { GraphCard } from "./graph-card.js";
import { Header } from "./header.js";
import { MapCard } from "./map-card.js";
import { Notices } from "./notices.js";
import { Tabs } from "./tabs.js";

export function App() {
  useSignalEffect(() => {
    document.documentElement.dataset.theme = dark.value ? "dark" : "light";
  });
  return (
    <>
      <Header />
      <main>
        <div class="sidebar">
          <DataCard />
          <GraphCard />
        </div>
        <MapCard />
        <Tabs />
      </main>
      <Notices />
      <DropZone />
    </>
  );
}

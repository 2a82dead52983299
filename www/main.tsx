import { render } from "preact";
import { showSample } from "./state/data.js";
import { App } from "./views/app.js";

showSample("tissue");
render(<App />, document.getElementById("app") as HTMLElement);

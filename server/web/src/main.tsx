import { render } from "preact";
import { App } from "./shell/App";
import { followAddress } from "./state/address";
import { followChanges } from "./state/live";
import "./styles/index.css";

followAddress();
followChanges();
render(<App />, document.body);

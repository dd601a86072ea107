import { render } from "preact";
import "./styles/index.css";

render(<h1>memlace</h1>, document.body);

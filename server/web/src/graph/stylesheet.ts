import type { StylesheetJson } from "cytoscape";

/** The graph's look, in the colours of the page's current theme. */
export function stylesheet(): StylesheetJson {
  const page = getComputedStyle(document.documentElement);
  const colour = (name: string) => page.getPropertyValue(`--${name}`).trim();
  const label = { label: "data(label)", "font-family": "system-ui, sans-serif", "min-zoomed-font-size": 5 };
  const accentedEdge = {
    "line-color": colour("accent"),
    "target-arrow-color": colour("accent"),
    color: colour("accent"),
  };
  return [
    {
      selector: "node",
      style: {
        ...label,
        width: "data(size)",
        height: "data(size)",
        "background-color": "data(colour)",
        "outline-color": "data(colour)",
        "outline-opacity": 0.18,
        "outline-width": 4,
        color: colour("text"),
        "font-size": 13,
        "font-weight": 600,
        "text-wrap": "wrap",
        "text-max-width": "110px",
        "text-valign": "bottom",
        "text-margin-y": 7,
        "text-outline-color": colour("canvas"),
        "text-outline-width": 2.5,
        "overlay-opacity": 0,
      },
    },
    {
      selector: "edge",
      style: {
        ...label,
        width: 1.4,
        "curve-style": "unbundled-bezier",
        "control-point-distances": "data(bend)",
        "edge-distances": "node-position",
        "line-color": colour("edge"),
        "target-arrow-color": colour("edge"),
        "target-arrow-shape": "triangle",
        // Otherwise a name would hide the arrows that arrive from below.
        "target-endpoint": "outside-to-node-or-label",
        "target-distance-from-node": 5,
        "source-distance-from-node": 4,
        "arrow-scale": 0.9,
        color: colour("muted"),
        "font-size": 10.5,
        "min-zoomed-font-size": 9,
        "text-rotation": "autorotate",
        "text-background-color": colour("canvas"),
        "text-background-opacity": 1,
        "text-background-padding": "2px",
        events: "no",
      },
    },
    {
      selector: "edge[type = 'mentioned_with']",
      style: { "line-style": "dashed", "target-arrow-shape": "none" },
    },
    { selector: "edge[status = 'ended']", style: { "line-style": "dotted" } },
    { selector: "edge.crowded", style: { "text-opacity": 0, "text-background-opacity": 0 } },
    { selector: "edge.chosen", style: accentedEdge },
    { selector: "edge.lit", style: { ...accentedEdge, width: 2.6, "min-zoomed-font-size": 5 } },
    { selector: ".faded", style: { opacity: 0.3 } },
    {
      selector: "node.chosen",
      style: {
        opacity: 1,
        "outline-width": 7,
        "outline-opacity": 0.4,
        "border-width": 2.5,
        "border-color": colour("text"),
      },
    },
  ];
}

import cytoscape, { type Core, type NodeCollection } from "cytoscape";
import fcose, { type FcoseLayoutOptions } from "cytoscape-fcose";

cytoscape.use(fcose);

const EDGE_LENGTH = 105;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

function runLayout(graph: Core, options: Partial<FcoseLayoutOptions>) {
  const layout: FcoseLayoutOptions = {
    name: "fcose",
    quality: "proof",
    animate: false,
    fit: false,
    idealEdgeLength: EDGE_LENGTH,
    nodeRepulsion: 12000,
    tilingPaddingHorizontal: 90,
    tilingPaddingVertical: 50,
    ...options,
  };
  graph.layout(layout).run();
}

export const arrangeAll = (graph: Core) => runLayout(graph, { randomize: true });

/** Places new nodes around what they link to, and leaves the others where the user last saw them. */
export function arrangeAdded(graph: Core, added: NodeCollection) {
  const settled = graph.nodes().difference(added).nodes();
  const { x2, y1, h } = settled.boundingBox();
  const beside = { x: x2 + 2 * EDGE_LENGTH, y: y1 + h / 2 };
  added.forEach((node, index) => {
    const anchors = node.neighborhood().nodes().intersection(settled).nodes();
    const { x, y } = anchors.empty() ? beside : anchors.first().position();
    const angle = index * GOLDEN_ANGLE;
    node.position({ x: x + EDGE_LENGTH * Math.cos(angle), y: y + EDGE_LENGTH * Math.sin(angle) });
  });
  const fixedNodeConstraint = settled.map((node) => ({
    nodeId: node.id(),
    position: { ...node.position() },
  }));
  runLayout(graph, { randomize: false, fixedNodeConstraint });
}

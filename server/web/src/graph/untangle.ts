// Keeps edges off the entities that they do not join, and labels off each other. All is measured in circles.

import type { Core, EdgeSingular, NodeSingular, Position } from "cytoscape";

interface Circle extends Position {
  radius: number;
}

/** How far an edge's control point may stand from its middle, the straightest first. */
const BENDS = [0, 44, -44, 88, -88, 140, -140, 200, -200, 280, -280];
const STEP = 12;
const LABEL_RADIUS = 8;

const overlap = (a: Circle, b: Circle) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2 < (a.radius + b.radius) ** 2;
const collide = (ours: Circle[], theirs: Circle[]) => ours.some((a) => theirs.some((b) => overlap(a, b)));

/** A line of text, centred on a point and running in a direction. */
function textCircles({ x, y }: Position, angle: number, width: number): Circle[] {
  const count = Math.ceil(width / STEP);
  return Array.from({ length: count }, (_, index) => {
    const along = (index - (count - 1) / 2) * STEP;
    return { x: x + along * Math.cos(angle), y: y + along * Math.sin(angle), radius: LABEL_RADIUS };
  });
}

function circlesOf(node: NodeSingular): Circle[] {
  const [{ x, y }, radius] = [node.position(), node.data("size") / 2];
  const name = textCircles({ x, y: y + radius + 15 }, 0, Math.min(7.5 * node.data("label").length, 110));
  return [{ x, y, radius: radius + 6 }, ...name];
}

/** An edge's line and its label, if it has this bend. */
function shapeOf(edge: EdgeSingular, bend: number) {
  const [from, to] = [edge.source().position(), edge.target().position()];
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy) || 1;
  const at = (share: number): Circle => {
    const aside = (2 * share * (1 - share) * bend) / length;
    return { x: from.x + share * dx - aside * dy, y: from.y + share * dy + aside * dx, radius: 1 };
  };
  const steps = Math.min(Math.ceil(length / STEP), 80);
  const line = Array.from({ length: steps }, (_, index) => at(index / steps));
  const reach = { ...at(0.5), radius: length / 2 + Math.abs(bend) / 2 + 70 };
  return { line, reach, label: textCircles(at(0.5), Math.atan2(dy, dx), 5.6 * edge.data("label").length) };
}

/** Gives each edge the least bend that takes it past other entities, and its label past other labels. */
export function bendEdges(graph: Core) {
  const nodes = graph.nodes().map((node) => ({ id: node.id(), circles: circlesOf(node) }));
  const labels: Circle[][] = [];
  graph.batch(() =>
    graph.edges().forEach((edge) => {
      const ends = [edge.data("source"), edge.data("target")];
      let best = { cost: Infinity, bend: 0, label: [] as Circle[] };
      for (const bend of BENDS) {
        const { line, reach, label } = shapeOf(edge, bend);
        const near = nodes.filter(({ circles }) => circles[0] && overlap(reach, circles[0]));
        const crossed = near.filter(({ id, circles }) => !ends.includes(id) && collide(line, circles)).length;
        const isCovered = labels.some(
          (other) => other[0] && overlap(reach, other[0]) && collide(label, other),
        );
        const cost = 2 * crossed + Number(isCovered);
        if (cost < best.cost) best = { cost, bend, label };
        if (cost === 0) break;
      }
      labels.push(best.label);
      edge.data("bend", best.bend);
    }),
  );
}

/** Hides the labels that still cover another. Those of what stands out are placed first. */
export function thinLabels(graph: Core) {
  const rank = (edge: EdgeSingular) => Number(edge.hasClass("lit")) * 2 + Number(edge.hasClass("chosen"));
  const placed: Circle[][] = [];
  graph.batch(() => {
    for (const edge of graph
      .edges()
      .toArray()
      .sort((a, b) => rank(b) - rank(a))) {
      const { label } = shapeOf(edge, edge.data("bend"));
      const reach = { ...(label[0] as Circle), radius: 2 * STEP * label.length + 150 };
      const isCrowded = placed.some((other) => other[0] && overlap(reach, other[0]) && collide(label, other));
      edge.toggleClass("crowded", isCrowded);
      if (!isCrowded) placed.push(label);
    }
  });
}

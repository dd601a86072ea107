import cytoscape, { type CollectionReturnValue, type Core, type ElementDefinition } from "cytoscape";
import { shorten, words } from "../format";
import { entityColour } from "../widgets/entityColour";
import { arrangeAll, arrangeSome } from "./layout";
import { edgeId, type Scene } from "./scene";
import { stylesheet } from "./stylesheet";
import { bendEdges, thinLabels } from "./untangle";

const PADDING = 36;
const LARGEST_FIT = 1.2;

interface Handlers {
  onSelect: (id: string) => void;
  onExpand: (id: string) => void;
  onClear: () => void;
}

function elementsOf({ entities, edges }: Scene): ElementDefinition[] {
  return [
    ...entities.map(({ id, name, type, mentions }) => ({
      data: {
        id,
        label: shorten(name, 28),
        colour: entityColour(type),
        size: Math.min(16 + 8 * Math.log2(1 + mentions), 56),
      },
    })),
    ...edges.map((edge) => ({
      data: {
        id: edgeId(edge),
        source: edge.from_id,
        target: edge.to_id,
        type: edge.type,
        label: words(edge.type) + (edge.disputed ? " (disputed)" : ""),
        status: edge.status,
        bend: 0,
      },
    })),
  ];
}

/** A scene on a Cytoscape canvas. */
export class Drawing {
  private readonly graph: Core;
  private readonly resizes: ResizeObserver;
  /** What to keep in view when the canvas changes size; nothing once the user has moved the view. */
  private framed?: CollectionReturnValue;
  /** The entity and the spotlight that the view last went to. Reloading them must not move it again. */
  private visited = { id: "", spotlight: undefined as Scene["spotlight"] };

  constructor(container: HTMLElement, { onSelect, onExpand, onClear }: Handlers) {
    const graph = cytoscape({
      container,
      style: stylesheet(),
      minZoom: 0.08,
      maxZoom: 3,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    // A single tap opens a panel that moves the canvas, so it waits to see whether a second follows.
    graph.on("onetap", ({ target }) => (target === graph ? onClear() : onSelect(target.id())));
    graph.on("dbltap", "node", ({ target }) => onExpand(target.id()));
    graph.on("mouseover mouseout", "node", ({ type }) => {
      container.style.cursor = type === "mouseover" ? "pointer" : "";
    });
    graph.on("dragpan scrollzoom pinchzoom", () => {
      this.framed = undefined;
    });
    graph.on("dragfree", "node", () => this.untangle());
    this.graph = graph;
    this.resizes = new ResizeObserver(() => {
      graph.resize();
      if (this.framed) this.frame(this.framed);
    });
    this.resizes.observe(container);
  }

  /** Changes the drawing into `scene`, moving as little as it can. */
  show(scene: Scene, selectedId: string) {
    const { graph } = this;
    const wanted = elementsOf(scene);
    const wantedIds = new Set(wanted.map(({ data }) => data.id));
    const wereLone = graph.nodes("[[degree = 0]]");
    const removed = graph
      .elements()
      .filter((element) => !wantedIds.has(element.id()))
      .remove()
      .nodes();
    const fresh = wanted.filter(({ data }) =>
      graph
        .$id(data.id as string)
        .data(data)
        .empty(),
    );
    const added = graph.add(fresh).nodes();

    const kept = graph.nodes().length - added.length;
    const isNewPicture = added.length + removed.length > kept / 2;
    const loose = added.union(wereLone.filter((node) => node.inside() && node.degree(false) > 0)).nodes();
    if (isNewPicture) arrangeAll(graph);
    else if (loose.nonempty()) arrangeSome(graph, loose);

    const lit = this.highlight(scene);
    const around = graph.$id(selectedId).closedNeighborhood();
    this.untangle();
    if (lit.nonempty()) {
      if (isNewPicture || scene.spotlight !== this.visited.spotlight) this.frameIfNeeded(lit, isNewPicture);
      this.visited.id = selectedId;
    } else if (around.nonempty() && (isNewPicture || loose.nonempty()))
      this.frameIfNeeded(around, isNewPicture);
    else if (isNewPicture || (loose.nonempty() && this.framed)) this.fit();
    this.visited.spotlight = scene.spotlight;
  }

  select(id: string) {
    const node = this.graph.$id(id);
    this.graph.elements().removeClass("chosen");
    node.union(node.connectedEdges()).addClass("chosen");
    thinLabels(this.graph);
    if (id === this.visited.id || (id && node.empty())) return;
    this.visited.id = id;
    if (node.nonempty() && !this.isInView(node)) this.frame(node.closedNeighborhood());
  }

  fit() {
    this.frame(this.graph.elements());
  }

  rearrange() {
    arrangeAll(this.graph);
    this.untangle();
    this.fit();
  }

  zoomBy(factor: number) {
    const { graph } = this;
    this.framed = undefined;
    graph.zoom({
      level: graph.zoom() * factor,
      renderedPosition: { x: graph.width() / 2, y: graph.height() / 2 },
    });
  }

  restyle() {
    this.graph.style(stylesheet());
  }

  destroy() {
    this.resizes.disconnect();
    this.graph.destroy();
  }

  private untangle() {
    bendEdges(this.graph);
    thinLabels(this.graph);
  }

  private highlight({ spotlight }: Scene): CollectionReturnValue {
    const all = this.graph.elements().removeClass("lit faded");
    if (!spotlight) return this.graph.collection();
    const ids = new Set([...spotlight.ids, ...spotlight.edges.map(edgeId)]);
    const named = all.filter((element) => ids.has(element.id()));
    if (named.nonempty()) all.difference(named).addClass("faded");
    return named.addClass("lit");
  }

  private isInView(elements: CollectionReturnValue): boolean {
    const [box, view] = [elements.boundingBox(), this.graph.extent()];
    return box.x1 >= view.x1 && box.x2 <= view.x2 && box.y1 >= view.y1 && box.y2 <= view.y2;
  }

  private frameIfNeeded(elements: CollectionReturnValue, hasMoved: boolean) {
    const isLegible = this.graph.zoom() > 0.7;
    if (hasMoved || !isLegible || !this.isInView(elements)) this.frame(elements);
  }

  private frame(elements: CollectionReturnValue) {
    const { graph } = this;
    this.framed = elements;
    if (elements.filter((element) => element.inside()).empty() || graph.width() === 0) return;
    graph.fit(elements, PADDING);
    graph.zoom(Math.min(graph.zoom(), LARGEST_FIT));
    graph.center(elements);
  }
}

// The import graph between packages and requirements.

/** When an import runs, the earliest first. How surely it does is another matter. */
const TIMES = ["import-path", "import-time", "deferred", "main", "typing"];
/** More than this is slow to lay out, and cannot be read. */
const MOST_EDGES = 70;
const MOST_NODES = 40;
const NODE_HEIGHT = 24;
/** Labels are 11 px at this scale. A graph that needs less scrolls. */
const SMALLEST_SCALE = 11 / 12;

const timeOf = (sort) => (sort.when === "import-path" ? sort.when : sort.timing);
const isCertain = (sort) => sort.certainty === "certain";
/** The style of an edge's line. */
const lineOf = ({ sorts: [surest] }) =>
  surest.when === "import-path" || isCertain(surest) ? timeOf(surest) : "uncertain";

/** The surest and heaviest edges that fit, those to requirements first. */
function legible(edges, nodes) {
  const isInner = (edge) => Number(nodes[edge.to].role === "package");
  const rank = ({ sorts: [surest] }) => 2 * TIMES.indexOf(timeOf(surest)) + !isCertain(surest);
  const ranked = edges.toSorted((a, b) => rank(a) - rank(b) || isInner(a) - isInner(b) || b.count - a.count);
  const [kept, seen] = [[], new Set()];
  for (const edge of ranked) {
    const fresh = [edge.from, edge.to].filter((node) => !seen.has(node));
    if (kept.length === MOST_EDGES || seen.size + fresh.length > MOST_NODES) continue;
    fresh.forEach((node) => seen.add(node));
    kept.push(edge);
  }
  return kept;
}

/** The edges that have imports which run by this time, each with just those. */
function upTo(time, edges, onlyCertain = false) {
  const counts = (sort) =>
    TIMES.indexOf(timeOf(sort)) <= TIMES.indexOf(time) && (!onlyCertain || isCertain(sort));
  return edges.flatMap((edge) => {
    const sorts = edge.sorts.filter(counts);
    return sorts.length > 0
      ? { ...edge, sorts, count: sorts.reduce((sum, sort) => sum + sort.count, 0) }
      : [];
  });
}

/** The place of a graph, and a stage, that show the most without leaving anything out. */
function firstView(graphs) {
  const views = [1, 0].flatMap((level) =>
    ["typing", "import-time", "import-path"].map((stage) => [level, stage]),
  );
  const fits = ([level, stage]) => {
    const edges = upTo(stage, graphs[level]?.edges ?? []);
    return edges.length > 0 && legible(edges, graphs[level].nodes).length === edges.length;
  };
  return views.find(fits) ?? [0, "typing"];
}

function nodeLabel(name) {
  const text = visible(name);
  return text.length > 40 ? `…${text.slice(-39)}` : text;
}

/** A smooth line from the first of the points to the last. */
function curve(points) {
  const at = ({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`;
  const between = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const bends = points
    .slice(1, -1)
    .map((point, index) => `Q${at(point)} ${at(between(point, points[index + 2]))}`);
  return `M${at(points[0])}${bends.join("")}L${at(points.at(-1))}`;
}

class Graph {
  element = byId("graph");
  query = "";
  /** Whether the reader has set the depth or the time, which then outlast the choice of artifact. */
  isAdjusted = false;
  /** The place of the node whose imports alone are shown. */
  chosen = null;
  /** A search or a chosen node has room for every sort of import, until the reader says otherwise. */
  closeStage = "typing";

  constructor() {
    byId("depth").onchange = () => {
      this.isAdjusted = true;
      this.show(this.view, this.query);
    };
    byId("stages").onchange = () => {
      this.isAdjusted = true;
      this.overviewStage = this.closeStage = byId("stages").value;
      this.draw();
    };
    byId("fit").onchange = byId("certain").onchange = () => this.draw();
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || this.chosen === null) return;
      event.preventDefault();
      this.toggle(this.chosen);
    });
  }

  /** Gives how many nodes match. */
  show(view, query) {
    const depth = byId("depth");
    if (view !== this.view) {
      const level = Math.min(depth.selectedIndex, view.graphs.length - 1);
      fill(
        depth,
        view.graphs.map((_, index) => html("option", "", index + 1)),
      );
      [depth.selectedIndex, this.overviewStage] = this.isAdjusted
        ? [level, this.overviewStage]
        : firstView(view.graphs);
      fill(byId("graph-of"), view.caption);
    }
    [this.view, this.query, this.chosen] = [view, query, null];
    const { nodes } = view.graphs[depth.selectedIndex];
    const isMatch = view.matcher(query);
    // A module below a package belongs to the deepest node that holds it, not to all above it.
    const found = nodes.filter(({ name }) => isMatch(name)).map(({ name }) => name);
    const above = new Set(found.map((name) => name.slice(0, Math.max(0, name.lastIndexOf(".")))));
    this.matching = nodes.map(({ name }) => matches(query, name) || (isMatch(name) && !above.has(name)));
    this.draw();
    return this.matching.filter(Boolean).length;
  }

  toggle(node) {
    this.chosen = this.chosen === node ? null : node;
    this.draw();
    (this.element.querySelector(`[data-node="${node}"]`) ?? this.element.querySelector(".node"))?.focus();
  }

  draw() {
    const { nodes, edges } = this.view.graphs[byId("depth").selectedIndex];
    const isWanted = (node) => (this.chosen === null ? this.matching[node] : node === this.chosen);
    const touching = edges.filter((edge) => [edge.from, edge.to].some(isWanted));
    const stage = this.query || this.chosen !== null ? this.closeStage : this.overviewStage;
    byId("stages").value = stage;
    const wanted = upTo(stage, touching, byId("certain").checked);
    const shown = legible(wanted, nodes);
    const places = new Set(shown.flatMap((edge) => [edge.from, edge.to]));
    const loners = [...nodes.keys()].filter((node) => isWanted(node) && nodes[node].role === "package");
    if (loners.length <= MOST_NODES / 4 || places.size === 0)
      loners.slice(0, MOST_NODES).forEach((node) => places.add(node));

    const advice = this.chosen === null ? "choose a node or search to see others" : "the table has them all";
    fill(
      byId("graph-note"),
      shown.length < wanted.length &&
        `The ${shown.length} surest of ${counted(wanted.length, "edge")}; ${advice}. `,
      wanted.length < touching.length &&
        `${counted(touching.length - wanted.length, "edge")} of other sorts hidden.`,
    );
    const none = (nodes.length === 0 && whyUnknown(this.view.chosen)) || "Nothing to draw.";
    this.element.classList.toggle("fit", byId("fit").checked);
    fill(this.element, places.size > 0 ? this.picture(nodes, places, shown) : empty(none));
    const rows = wanted.flatMap(({ from, to, sorts }) => sorts.map((sort) => ({ from, to, ...sort })));
    const cells = (row) => [
      code(nodes[row.from].name),
      code(nodes[row.to].name),
      stageWords(timeOf(row)),
      row.certainty,
      row.count,
      row.importers,
      pathCode(place(row)),
    ];
    const headings = ["Importer", "Imported", "When", "How surely", "Imports", "In modules", "First at"];
    fill(byId("edge-table"), this.chosen !== null && table(headings, rows, cells));
  }

  picture(nodes, places, edges) {
    const layout = new dagre.graphlib.Graph();
    layout.setGraph({
      rankdir: "LR",
      nodesep: 8,
      edgesep: 4,
      ranksep: places.size > 15 ? 90 : 50,
      marginx: 16,
      marginy: 16,
    });
    for (const node of places) {
      layout.setNode(`n${node}`, {
        width: nodeLabel(nodes[node].name).length * 7.3 + 20,
        height: NODE_HEIGHT,
      });
    }
    for (const edge of edges) layout.setEdge(`n${edge.from}`, `n${edge.to}`, {});
    dagre.layout(layout);

    const line = (edge) =>
      svg("path", {
        class: `edge ${lineOf(edge)}`,
        d: curve(layout.edge(`n${edge.from}`, `n${edge.to}`).points),
      });
    const lines = edges.map(line);
    const highlight = (node) =>
      edges.forEach((edge, index) =>
        lines[index].classList.toggle("faded", node !== null && edge.from !== node && edge.to !== node),
      );
    const boxes = [...places]
      .map((node) => ({ node, ...layout.node(`n${node}`) }))
      .sort((a, b) => a.x - b.x || a.y - b.y);
    const shapes = boxes.map((box) => this.shape(box, nodes[box.node], highlight));
    rove(shapes);

    const { width, height } = layout.graph();
    const marker = {
      id: "arrow",
      refX: 7,
      refY: 3.5,
      markerWidth: 7,
      markerHeight: 7,
      markerUnits: "userSpaceOnUse",
      orient: "auto",
    };
    const arrow = svg("marker", marker, svg("path", { d: "M0,0L7,3.5L0,7z" }));
    const picture = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, arrow, lines, shapes);
    picture.style.minWidth = `${width * SMALLEST_SCALE}px`;
    picture.style.minHeight = `${height * SMALLEST_SCALE}px`;
    return picture;
  }

  shape({ node, x, y, width, height }, { name, role, project }, highlight) {
    const shape = svg(
      "g",
      { class: `node ${role} ${node === this.chosen ? "chosen" : ""}`, role: "button", "data-node": node },
      svg("title", {}, `${name} (${project ?? role})`),
      svg("rect", {
        x: x - width / 2,
        y: y - height / 2,
        width,
        height,
        rx: role === "package" ? 4 : height / 2,
      }),
      svg("text", { x, y }, nodeLabel(name)),
    );
    shape.onclick = () => this.toggle(node);
    shape.onkeydown = (event) => {
      if (!["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      this.toggle(node);
    };
    shape.onmouseenter = shape.onfocus = () => highlight(node);
    shape.onmouseleave = shape.onblur = () => highlight(null);
    return shape;
  }
}

// Where an artifact's size goes, as a treemap that zooms one folder at a time.

/** In square pixels. */
const SMALLEST_TILE = 130;
const TITLE_HEIGHT = 19;

function sortOfFile(name) {
  if (/\.pyw?$/.test(name)) return "python";
  if (/\.pyi$/.test(name)) return "stubs";
  return /\.(so(\.\d+)*|pyd|dll|dylib|exe|a|lib)$/.test(name) ? "native" : "other";
}

/** A folder takes the colour of the sort of file that weighs most in it. */
function folder(name, path, children) {
  const weights = { other: 0, python: 0, stubs: 0, native: 0 };
  const node = { name, path, children, weights, size: 0, files: 0 };
  for (const child of children) {
    node.size += child.size;
    node.files += child.files;
    for (const sort in child.weights) weights[sort] += child.weights[sort];
  }
  node.sort = Object.keys(weights).reduce((a, b) => (weights[b] > weights[a] ? b : a));
  children.sort((a, b) => b.size - a.size);
  return node;
}

/** The entries that are, or hold, a file whose path matches. */
function matchingEntries(entries, parent, query, binaries) {
  return entries.flatMap(({ name, size, children }) => {
    const path = parent + name;
    if (children) {
      const kept = matchingEntries(children, path, query, binaries);
      return kept.length > 0 ? folder(name, path, kept) : [];
    }
    const sort = binaries.has(path) ? "native" : sortOfFile(name);
    return matches(query, path) ? { name, path, size, sort, files: 1, weights: { [sort]: size } } : [];
  });
}

/** A folder's children, with those too small to see gathered in a folder of their own. */
function tilesOf(node, area) {
  const isSmall = (child, index) => index >= 12 && child.size * area <= SMALLEST_TILE * node.size;
  const cut = node.children.findIndex(isSmall);
  if (cut < 0 || cut === node.children.length - 1) return node.children;
  const rest = node.children.slice(cut);
  return [
    ...node.children.slice(0, cut),
    folder(`${rest.length} smaller`, `${rest.length} smaller in /${node.path}`, rest),
  ];
}

/** Places a folder's tiles in a rectangle. The tiniest get a little room too. */
function layOut(node, width, height, gap) {
  const tiles = tilesOf(node, width * height);
  const root = d3.hierarchy({ tiles }, (datum) => datum.tiles);
  root.sum((datum) => (datum.tiles ? 0 : Math.max(datum.size, node.size / 2000, 1)));
  return d3.treemap().size([width, height]).paddingInner(gap).round(true)(root).children ?? [];
}

function placed(element, { x0, y0, x1, y1 }, left = 0, top = 0) {
  const box = { left: x0 + left, top: y0 + top, width: x1 - x0, height: y1 - y0 };
  for (const side in box) element.style[side] = `${box[side]}px`;
  return element;
}

class Treemap {
  element = byId("treemap");
  /** The folders from the root to the one in view. */
  trail = [];

  constructor() {
    this.element.addEventListener("keydown", (event) => {
      if (!["Escape", "Backspace"].includes(event.key) || this.trail.length < 2) return;
      event.preventDefault();
      this.zoom(this.trail.slice(0, -1));
    });
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** Gives how many files match. */
  show(artifact, query) {
    this.none = query ? "No file matches." : (!artifact.readable && whyUnknown(artifact)) || "No files.";
    const binaries = new Set(artifact.native.map((binary) => binary.member));
    const root = folder(
      query ? "matching files" : "all files",
      "",
      matchingEntries(artifact.tree, "", query, binaries),
    );
    this.trail = [root];
    // One tile that fills the map says nothing.
    const dominant = (node) => node.children.find((child) => child.children && child.size > 0.97 * node.size);
    for (let node = dominant(root); node; node = dominant(node)) this.trail.push(node);
    this.draw();
    return root.files;
  }

  zoom(trail) {
    this.trail = trail;
    this.draw();
    this.element.querySelector(".tile")?.focus({ preventScroll: true });
  }

  draw() {
    const node = this.trail.at(-1);
    const crumbs = this.trail.map((above, index) => [
      index > 0 && dim(" › "),
      button("", () => this.zoom(this.trail.slice(0, index + 1)), above.name),
    ]);
    fill(
      byId("crumbs"),
      node.files > 0 && [crumbs, " ", dim(`${showSize(node.size)} in ${counted(node.files, "file")}`)],
    );
    const boxes = layOut(node, this.element.clientWidth, this.element.clientHeight, 2);
    const tiles = boxes.map((box) => this.tile(box));
    fill(this.element, tiles.length > 0 ? tiles : empty(this.none));
    fill(byId("tile-note"));
    rove(tiles);
  }

  tile(box) {
    const node = box.data;
    const [width, height] = [box.x1 - box.x0, box.y1 - box.y0];
    const isLabelled = width > 34 && height >= TITLE_HEIGHT;
    const hasRoom = node.children && width > 50 && height > 2.5 * TITLE_HEIGHT;
    const parts = hasRoom ? layOut(node, width - 6, height - TITLE_HEIGHT - 3, 1) : [];
    const part = (inner) => {
      const name = inner.x1 - inner.x0 > 48 && inner.y1 - inner.y0 > 16 && inner.data.name;
      return placed(html("span", `part ${inner.data.sort}`, name), inner, 3, TITLE_HEIGHT);
    };
    const tile = button(
      `tile ${node.sort} ${node.children ? "folder" : ""}`,
      () => node.children && this.zoom([...this.trail, node]),
      isLabelled && html("b", "name", node.name),
      isLabelled && width > 130 && html("span", "size", showSize(node.size)),
      parts.map(part),
    );
    const files = node.children ? ` in ${counted(node.files, "file")}` : "";
    tile.title = tile.ariaLabel = visible(`${node.path}: ${showSize(node.size)}${files}`);
    tile.onfocus = tile.onmouseenter = () => fill(byId("tile-note"), tile.title);
    return placed(tile, box);
  }
}

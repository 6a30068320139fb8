// What the page shows for one choice of artifact: it, beside one artifact of each other project.

const projectOf = ({ name }) => name.toLowerCase().replace(/[-_.]+/g, "-");

class View {
  constructor(data, chosen) {
    const likeness = (other) =>
      4 * (other.version === chosen.version) + 2 * (other.kind === chosen.kind) + (other.kind === "wheel");
    const others = data.artifacts.filter((it) => it.readable && projectOf(it) !== projectOf(chosen));
    const byProject = new Map();
    for (const other of others) {
      const rival = byProject.get(projectOf(other));
      if (!rival || likeness(other) > likeness(rival)) byProject.set(projectOf(other), other);
    }
    this.chosen = chosen;
    this.artifacts = data.artifacts.filter((it) => it === chosen || byProject.get(projectOf(it)) === it);
    this.shares = this.artifacts.map((artifact) => data.shares[artifact.share]);
    const deepest = Math.max(...this.shares.map((share) => share.depths.length));
    this.graphs = Array.from({ length: deepest }, (_, level) =>
      joined(this.shares.map(({ depths }) => depths[level] ?? depths.at(-1))),
    );
  }

  /** Which artifacts these are, for a heading. */
  get caption() {
    const others = this.artifacts.length - 1;
    return fileName(this.chosen.path) + (others > 0 ? ` and ${counted(others, "other project")}` : "");
  }

  /** Tests a module or a requirement by its name, by the modules below it, and by its import names. */
  matcher(query) {
    const hits = new Set();
    for (const { modules, imported } of query ? this.shares : []) {
      for (const module of modules.filter((module) => matches(query, module))) {
        module.split(".").forEach((_, index, parts) => hits.add(parts.slice(0, index + 1).join(".")));
      }
      for (const [name, modules] of Object.entries(imported)) if (matches(query, modules)) hits.add(name);
    }
    return (name) => hits.has(name) || matches(query, name);
  }
}

/** One graph of several, in which equal nodes are one. */
function joined(graphs) {
  const [nodes, places] = [[], new Map()];
  const placeOf = (node) => {
    const key = JSON.stringify([node.role, node.project, node.name]);
    if (!places.has(key)) places.set(key, nodes.push(node) - 1);
    return places.get(key);
  };
  const edges = graphs.flatMap((graph) => {
    const moved = graph.nodes.map(placeOf);
    return graph.edges.map(({ from, to, sorts }) => ({ from: moved[from], to: moved[to], sorts }));
  });
  return { nodes, edges };
}

/** Why a list about an artifact may be empty although the artifact has such things. */
function whyUnknown(artifact) {
  const reasons = artifact.readable ? artifact.blind_spots : ["the archive cannot be read"];
  return reasons.length > 0 && prose(`Unknown: ${reasons.join("; ")}.`);
}

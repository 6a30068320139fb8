// Reads the data, and ties the views to the search box and the choice of artifact.

const data = JSON.parse(byId("data").textContent);
const [search, choice] = [byId("search"), byId("artifact-choice")];
const [treemap, graph] = [new Treemap(), new Graph(data.graphs)];
const query = () => search.value.trim().toLowerCase();

function showArtifact() {
  const artifact = data.artifacts[choice.selectedIndex];
  showFacts(artifact);
  treemap.show(artifact, query());
  showRequirements(artifact, query());
}

function showAll() {
  showFindings(data, query());
  showArtifact();
  showOwnership(data.artifacts, query());
  graph.show(query());
}

const releases = [...new Set(data.artifacts.map(({ name, version }) => `${name} ${version}`))];
const title = releases[0] + (releases.length > 1 ? ` and ${releases.length - 1} more` : "");
fill(byId("title"), title);
document.title = `${visible(title)} · wheelgate`;

const fileNames = data.artifacts.map(({ path }) => fileName(path));
const labels =
  new Set(fileNames).size === fileNames.length ? fileNames : data.artifacts.map(({ path }) => path);
fill(
  choice,
  labels.map((label) => html("option", "", label)),
);
choice.selectedIndex = Math.max(
  0,
  data.artifacts.findIndex(({ kind }) => kind === "wheel"),
);
choice.onchange = showArtifact;

let pause;
search.oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(showAll, 120);
};
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  search.focus();
  search.select();
});

byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};

showAll();

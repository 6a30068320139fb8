// Reads the data, and ties the views to the search box, the choice of artifact and the history.

const data = JSON.parse(byId("data").textContent);
const [search, choice] = [byId("search"), byId("artifact-choice")];
const [treemap, graph] = [new Treemap(), new Graph()];
let view;

function showAll() {
  const [artifact, query] = [data.artifacts[choice.selectedIndex], search.value.trim().toLowerCase()];
  if (view?.chosen !== artifact) view = new View(data, artifact);
  showFacts(artifact);
  const counts = {
    findings: showFindings(data, query),
    artifact: treemap.show(artifact, query),
    requirements: showRequirements(artifact, data.shares[artifact.share], query),
    ownership: showOwnership(view, query),
    imports: graph.show(view, query),
  };
  for (const [section, count] of Object.entries(counts)) {
    const link = document.querySelector(`header a[href="#${section}"]`);
    link.classList.toggle("found", Boolean(query) && count > 0);
    fill(link.querySelector(".count"), query && ` ${count}`);
  }
  showOtherMatches(artifact, query);
  remember();
}

/** Offers the artifacts that match the search and are not the chosen one. */
function showOtherMatches(chosen, query) {
  const MOST = 5;
  const isMatch = (artifact) => {
    const share = data.shares[artifact.share];
    return (
      matches(query, share.modules) ||
      matchingRequirements(artifact, share, query).length > 0 ||
      matchingEntries(artifact.tree, "", query, new Set()).length > 0
    );
  };
  const found = [...data.artifacts.entries()].filter(([, it]) => query && it !== chosen && isMatch(it));
  const choose = (index) => {
    choice.selectedIndex = index;
    update();
  };
  const links = found.slice(0, MOST).map(([index]) => button("link", () => choose(index), labels[index]));
  fill(
    byId("other-matches"),
    found.length > 0 && ["Also matches in ", separated(links)],
    found.length > MOST && ` and ${found.length - MOST} more`,
  );
}

/** Draws the page again, and keeps the section that is being read where it is. */
function update() {
  const sections = [...document.querySelectorAll("section")];
  const top = (section) => section.getBoundingClientRect().top;
  const inView = (section) =>
    Math.min(section.getBoundingClientRect().bottom, innerHeight) - Math.max(top(section), 0);
  const isAtEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
  const read = isAtEnd ? sections.at(-1) : sections.reduce((a, b) => (inView(b) > inView(a) ? b : a));
  const [before, isScrolled] = [top(read), scrollY > 0];
  showAll();
  if (isScrolled) scrollBy(0, top(read) - Math.max(before, document.querySelector("header").offsetHeight));
}

function remember() {
  history.replaceState({ artifact: choice.selectedIndex, search: search.value }, "");
}

/** The controls opt out of the browser's own restoring, which tells no script. */
function restore(state) {
  const firstWheel = data.artifacts.findIndex(({ kind }) => kind === "wheel");
  choice.selectedIndex = data.artifacts[state?.artifact] ? state.artifact : Math.max(0, firstWheel);
  search.value = state?.search ?? "";
  showAll();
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
choice.onchange = update;
// A link to a section starts an entry of the history that has no state yet.
addEventListener("popstate", ({ state }) => (state ? restore(state) : remember()));

let pause;
search.oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(update, 120);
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

restore(history.state);

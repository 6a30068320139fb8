// One artifact's facts, and its requirements beside its imports.

const STATUS = {
  required: "required",
  optional: "with an extra",
  inactive: "ruled out",
  unmatched: "no requirement",
  missing: "not shipped",
};
const EVIDENCE = {
  policy: "policy",
  run: "this run",
  "find-links": "--find-links",
  environment: "--env",
  table: "built-in table",
  convention: "its name",
};

function showFacts(artifact) {
  const lines = (items, render) => items.map((item) => html("div", "", render(item)));
  const names = (items) => separated(items.map(code));
  const orNone = (items) => (items.length === 0 && artifact.kind === "wheel" ? dim("none") : items);
  const entryPoint = (entry) => [code(entry.name), html("code", "dim", ` = ${entry.value}`), !entry.script && dim(` in ${entry.group}`)];
  const startup = (each) =>
    each.runs
      ? html("span", "warning", code(place(each)), " runs ", code(each.text))
      : [code(place(each)), " adds ", code(each.text), " to sys.path"];
  const binary = (each) => [code(fileName(each.member)), " ", dim(showSize(each.size))];
  const { file_size, unpacked_size, file_count } = artifact;

  const identity = {
    Release: [html("b", "", `${artifact.name} ${artifact.version}`), " ", dim(artifact.kind)],
    Damaged: lines(artifact.problems, (problem) => html("span", "error", prose(problem))),
  };
  const contents = artifact.readable && {
    Summary: artifact.summary,
    Tags: names(artifact.tags),
    Python: [artifact.admits, artifact.requires_python && dim(` (${artifact.requires_python})`)],
    Licence: artifact.license,
    Size: `${showSize(file_size)}, ${showSize(unpacked_size)} unpacked in ${counted(file_count, "file")}`,
    Owns: names(artifact.owns.map((owned) => owned.name)),
    "Also has": names(artifact.also_installs),
    "Entry points": lines(artifact.entry_points, entryPoint),
    Extras: names(artifact.extras),
    "Start-up": orNone(lines(artifact.startup, startup)),
    Native: orNone(lines(artifact.native, binary)),
    Unknown: lines(artifact.blind_spots, prose),
  };
  const facts = Object.entries({ ...identity, ...contents }).filter(([, value]) => value && value.length !== 0);
  fill(byId("facts"), facts.map(([label, value]) => [html("dt", "", label), html("dd", "", value)]));
}

function showRequirements(artifact, query) {
  const rows = artifact.dependencies.filter((row) =>
    matches(query, row.name, row.modules, row.extras, row.known_owner, row.first?.member, STATUS[row.status]),
  );
  const headings = ["Requirement", "Status", "Provides", "Imports", "First at"];
  const none = artifact.dependencies.length > 0 ? "No requirement matches." : "None.";
  fill(byId("requirements-of"), fileName(artifact.path));
  fill(byId("requirement-table"), rows.length > 0 ? table(headings, rows, requirementCells) : empty(none));
}

function requirementCells(row) {
  const few = (names) => names.slice(0, 3).join(", ") + (names.length > 3 ? ` +${names.length - 3}` : "");
  const name = code(row.declared[0]?.split(";")[0] ?? row.name);
  name.title = row.declared.map(visible).join("\n");
  const condition = row.status === "optional" ? `[${few(row.extras)}]` : row.only_on;
  const counts = Object.entries(row.imports).map(([stage, count]) => `${count}\u00a0${stageWords(stage)}`);
  const provides = row.evidence
    ? [code(few(row.modules)), " ", dim(`(${EVIDENCE[row.evidence]})`)]
    : dim(row.known_owner ? `in ${row.known_owner}` : row.declared.length > 0 && "unknown");
  return [
    [name, condition && dim(" ", condition)],
    [badge(row.status, STATUS[row.status]), row.finding && [" ", badge(row.finding.level, row.finding.rule)]],
    provides,
    counts.join(", ") || dim("none"),
    row.first && code(place(row.first)),
  ];
}

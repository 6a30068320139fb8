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
  table: "table",
  convention: "its name",
};

function showFacts(artifact) {
  const lines = (items, render) => {
    const all = items.map((item) => html("div", "", render(item)));
    if (all.length <= 4) return all;
    return [
      all.slice(0, 3),
      html("details", "", html("summary", "dim", `${all.length - 3} more`), all.slice(3)),
    ];
  };
  const names = (items) => separated(items.map(code));
  const orNone = (items) => (items.length === 0 && artifact.kind === "wheel" ? dim("none") : items);
  const entryPoint = (entry) => [
    code(entry.name),
    html("code", "dim", ` = ${entry.value}`),
    !entry.script && dim(` in ${entry.group}`),
  ];
  const startup = (each) =>
    each.runs
      ? html("span", "warning", code(place(each)), " runs ", code(each.text))
      : [code(place(each)), " adds ", code(each.text), " to sys.path"];
  const binary = (each) => {
    const needs = [each.minimum_system, ...each.needs].filter(Boolean).join(", ");
    const where = each.folder && ` in ${each.folder}/`;
    return [
      dim(showSize(each.size)),
      " ",
      code(fileName(each.member)),
      dim(where + (needs && ` needs ${needs}`)),
    ];
  };
  const { file_size, unpacked_size, file_count } = artifact;

  const identity = {
    Release: [html("b", "", `${artifact.name} ${artifact.version}`), " ", dim(artifact.kind)],
    Damaged: lines(artifact.problems, (problem) => html("span", "error", prose(problem))),
  };
  const contents = artifact.readable && {
    Summary: artifact.summary,
    Tags: lines(artifact.tags, code),
    Python: [artifact.admits, artifact.requires_python && dim(` (${artifact.requires_python})`)],
    Licence: artifact.license,
    Size: `${showSize(file_size)}, ${showSize(unpacked_size)} unpacked in ${counted(file_count, "file")}`,
    Owns: names(artifact.owns.map((owned) => owned.name)),
    "Also has": names(artifact.also_installs),
    "Entry points": lines(artifact.entry_points, entryPoint),
    Extras: names(artifact.extras),
    "Start-up": orNone(lines(artifact.startup, startup)),
    Native: orNone(lines(artifact.native, binary)),
    Needs: lines(artifact.minimum_systems, (system) => `${system} or later`),
    Unknown: lines(artifact.blind_spots, prose),
  };
  const facts = Object.entries({ ...identity, ...contents }).filter(
    ([, value]) => value && value.length !== 0,
  );
  fill(
    byId("facts"),
    facts.map(([label, value]) => [html("dt", "", label), html("dd", "", value)]),
  );
}

function matchingRequirements(artifact, { imported }, query) {
  return artifact.dependencies.filter(({ name, declared, modules, extras, known_owner, first, status }) => {
    const importNames = Object.hasOwn(imported, name) ? imported[name] : [];
    return matches(
      query,
      name,
      declared,
      modules,
      importNames,
      extras,
      known_owner,
      first?.member,
      STATUS[status],
    );
  });
}

/** Gives how many match. */
function showRequirements(artifact, share, query) {
  const rows = matchingRequirements(artifact, share, query);
  rows.sort((a, b) => Boolean(b.finding) - Boolean(a.finding));
  const headings = ["Name", "Status", "Provides", "Imports", "First at"];
  const none = artifact.dependencies.length > 0 ? "No requirement matches." : whyUnknown(artifact) || "None.";
  fill(
    byId("requirements-of"),
    rows.length > 0 && `${counted(rows.length, "row")} for `,
    fileName(artifact.path),
  );
  fill(byId("requirement-table"), rows.length > 0 ? table(headings, rows, requirementCells) : empty(none));
  return rows.length;
}

function requirementCells(row) {
  const few = (names) => names.slice(0, 3).join(", ") + (names.length > 3 ? ` +${names.length - 3}` : "");
  const name = code(row.declared[0]?.split(";")[0] ?? row.name);
  name.title = row.declared.map(visible).join("\n");
  const condition = row.status === "optional" ? `[${few(row.extras)}]` : row.only_on;
  const counts = Object.entries(row.imports).map(([stage, count]) =>
    html("span", "whole", `${count} ${stageWords(stage)}`),
  );
  const provides = row.evidence
    ? [code(few(row.modules)), " ", dim(`(${EVIDENCE[row.evidence]})`)]
    : dim(row.known_owner ? `in ${row.known_owner}` : row.declared.length > 0 && "unknown");
  return [
    [
      name,
      condition && dim(" ", condition),
      row.finding && html("div", "", badge(row.finding.level, row.finding.rule)),
    ],
    badge(row.status, STATUS[row.status]),
    provides,
    counts.length > 0 ? separated(counts) : dim("none"),
    row.first && pathCode(place(row.first)),
  ];
}

// Which project installs each outermost package, and which share each namespace.

/** For each dotted name, what each project does with it. */
function claims(artifacts) {
  const names = new Map();
  const claim = (name, project, details) => {
    if (!names.has(name)) names.set(name, new Map());
    names.get(name).set(project, { project, ...details, ...names.get(name).get(project) });
  };
  for (const artifact of artifacts) {
    for (const { name, modules } of artifact.owns) claim(name, artifact.name, { modules });
    for (const { name, initializer } of artifact.namespaces)
      claim(name, artifact.name, { shared: true, initializer });
  }
  const rows = [...names].map(([name, projects]) => ({ name, projects: [...projects.values()] }));
  return rows.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Gives how many match. */
function showOwnership(view, query) {
  const isMatch = view.matcher(query);
  const all = claims(view.artifacts);
  const rows = all.filter(
    ({ name, projects }) => isMatch(name) || projects.some((it) => matches(query, it.project)),
  );
  const none =
    all.length > 0 ? "No name matches." : whyUnknown(view.chosen) || "Nothing importable is installed.";
  fill(byId("ownership-of"), view.caption);
  fill(
    byId("ownership-table"),
    rows.length > 0 ? table(["Name", "Ownership", "Installed by"], rows, ownershipCells) : empty(none),
  );
  return rows.length;
}

function ownershipCells({ name, projects }) {
  const parent = name.slice(0, name.lastIndexOf(".") + 1);
  const status = projects.every((each) => each.shared)
    ? badge("other", "shared namespace")
    : projects.length > 1
      ? badge("warning", "in several projects")
      : badge("package", "owned");
  const installer = ({ project, modules, initializer }) => [
    project,
    modules && dim(` (${counted(modules, "module")})`),
    initializer && [" ", badge("warning", "ships its __init__.py")],
  ];
  return [
    html("code", "", dim(parent), name.slice(parent.length)),
    status,
    separated(projects.map(installer)),
  ];
}

// Which project installs each outermost package, and which share each namespace.

/** For each dotted name, what each project does with it. */
function claims(artifacts) {
  const names = new Map();
  const claim = (name, project, details) => {
    if (!names.has(name)) names.set(name, new Map());
    const key = project.toLowerCase().replace(/[-_.]+/g, "-");
    names.get(name).set(key, { project, ...details, ...names.get(name).get(key) });
  };
  for (const artifact of artifacts) {
    for (const { name, modules } of artifact.owns) claim(name, artifact.name, { modules });
    for (const { name, initializer } of artifact.namespaces)
      claim(name, artifact.name, { shared: true, initializer });
  }
  const rows = [...names].map(([name, projects]) => ({ name, projects: [...projects.values()] }));
  return rows.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function showOwnership(artifacts, query) {
  const rows = claims(artifacts).filter(({ name, projects }) =>
    matches(
      query,
      name,
      projects.map((each) => each.project),
    ),
  );
  const none = empty(query ? "No name matches." : "Nothing importable is installed.");
  fill(
    byId("ownership-table"),
    rows.length > 0 ? table(["Name", "Ownership", "Installed by"], rows, ownershipCells) : none,
  );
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

// The verdict of `check`, and its findings with their source lines.

/** Gives how many match. */
function showFindings(data, query) {
  const verdict = data.passed ? "passed" : "failed";
  fill(byId("verdict"), badge(verdict, verdict), " ", data.tally);

  const findings = data.findings.filter(({ level, rule, message, help, also_at, artifacts, ...found }) => {
    const steps = [found, ...found.chain].flatMap((step) => [step.module, place(step), step.excerpt]);
    // The page shows no backticks, so nobody types them.
    const sentences = [message, help].map((text) => text?.replaceAll("`", ""));
    return matches(query, level, rule, sentences, steps, also_at, artifacts);
  });
  const skipped = data.skipped.filter((skip) => matches(query, skip.rule, skip.reason, skip.artifact));
  const isOpen = (found) => findings.length <= 3 || (found.level === "error" && findings.indexOf(found) < 10);
  const list = html("div");
  const more = paged(list, findings, (found) => finding(found, isOpen(found), data.artifacts.length > 1));
  const isHidden = data.findings.length > 0 && findings.length === 0;
  fill(byId("finding-list"), list, more, skipped.map(skippedRule), isHidden && empty("No finding matches."));
  return findings.length + skipped.length;
}

function finding(found, open, namesArtifacts) {
  const steps = found.chain.length > 1 ? found.chain : found.member ? [found] : [];
  const lines = steps.map((step) => [
    html("code", "dim", step.member ? place(step) : step.module),
    code(step.excerpt?.trim() ?? ""),
  ]);
  const note = (label, contents) => html("p", "", dim(label, " "), contents);
  const some = (names) => [
    separated(names.slice(0, 20).map(code)),
    names.length > 20 && ` and ${names.length - 20} more`,
  ];
  const details = html(
    "details",
    `finding ${found.level}`,
    html("summary", "", badge(found.level, `${found.level}: ${found.rule}`), prose(found.message)),
    lines.length > 0 && html("div", "source", lines),
    found.help && note("Help:", prose(found.help)),
    found.also_at.length > 0 && note("Also at", some(found.also_at)),
    namesArtifacts && found.artifacts.length > 0 && note("In", some(found.artifacts.map(fileName))),
  );
  return Object.assign(details, { open });
}

function skippedRule(skip) {
  const artifact = skip.artifact && dim(` (${fileName(skip.artifact)})`);
  return html(
    "div",
    "finding skipped",
    badge("skipped", `skipped: ${skip.rule}`),
    prose(skip.reason),
    artifact,
  );
}

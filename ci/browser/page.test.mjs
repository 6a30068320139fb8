import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { address, launch } from "./browser.mjs";

const browser = await launch();
after(() => browser.close());

/** A test on one page, which fails too on any console message, error, dialog or request. */
function pageTest(title, name, body, options = {}) {
  test(title, async () => {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(20_000);
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.stack));
    page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url() === address(name) || complaints.push(request.url()));
    await page.goto(address(name));
    await body(page, complaints);
    await page.close();
    assert.deepEqual(complaints, []);
  });
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const names = async (page, selector) => (await texts(page, selector)).sort();
const crumbs = (page) => texts(page, "#crumbs button");
const focused = (page, selector) => page.locator(`${selector}:focus`);

/** Types a query, and waits until the page is drawn again. */
async function search(page, query) {
  await page.locator("#verdict .badge").evaluate((badge) => badge.classList.add("stale"));
  await page.fill("#search", query);
  await page.locator(".stale").waitFor({ state: "detached" });
}

pageTest("it shows the verdict, and findings with their source lines", "acme", async (page) => {
  assert.match(await page.innerText("#verdict"), /^failed 2 artifacts, 1 error, 1 warning/);
  const finding = await page.locator(".finding.error").innerText();
  assert.match(finding, /acme\/kernel\/config\.py:1\s+import yaml/);
  assert.match(finding, /add PyYAML/);
});

pageTest("it shows who owns each name, and what each artifact requires", "acme", async (page) => {
  assert.deepEqual(await texts(page, "#ownership-table tbody tr"), [
    "acmeshared namespaceacme-kernel, acme-tools",
    "acme.kernelownedacme-kernel (9 modules)",
    "acme.toolsownedacme-tools (1 module)",
  ]);
  await page.selectOption("#artifact-choice", { index: 1 });
  assert.deepEqual(await texts(page, "#requirement-table td:first-child"), ["acme-kernel", "click"]);
});

pageTest("tiles have areas in proportion to sizes", "acme", async (page) => {
  const area = async (name) => {
    const { width, height } = await page.locator(`.tile[title^="acme/kernel/${name}:"]`).boundingBox();
    return width * height;
  };
  const ratio = (await area("client.py")) / (await area("config.py"));
  assert.ok(Math.abs(ratio - 38 / 14) < 0.2, `${ratio}`);
});

pageTest("the treemap zooms in and out", "acme", async (page) => {
  await page.click('.tile[title^="acme/kernel/storage/"]');
  assert.deepEqual(await crumbs(page), ["all files", "acme/kernel/", "storage/"]);
  assert.deepEqual(await names(page, ".tile .name"), ["__init__.py", "local.py", "s3.py"]);
  await page.click("#crumbs button");
  assert.deepEqual(await crumbs(page), ["all files"]);
});

pageTest("a search filters every view", "acme", async (page) => {
  await search(page, "YAML");
  assert.equal(await page.locator(".finding").count(), 1);
  assert.deepEqual(await texts(page, "#requirement-table td:first-child code"), ["yaml"]);
  assert.deepEqual(await names(page, ".node text"), ["acme.kernel.config", "yaml"]);
  assert.equal(await page.locator(".tile, #ownership-table tr").count(), 0);
  await search(page, "record");
  assert.match(await page.innerText("#crumbs"), /in 3 files/);
  await search(page, "");
  assert.equal(await page.locator(".finding").count(), 2);
});

pageTest("the graph changes with the depth and the sort of import", "acme", async (page) => {
  await page.selectOption("#depth", "1");
  const onPath = ["acme.kernel", "acme.tools", "click", "httpx", "pydantic", "yaml"];
  assert.deepEqual(await names(page, ".node text"), [...onPath, "boto3"].sort());
  await page.selectOption("#stages", "import-path");
  assert.deepEqual(await names(page, ".node text"), onPath);
  await page.click(".node.unmatched");
  assert.deepEqual(await texts(page, "#edge-table td"), [
    "acme.kernel",
    "yaml",
    "package import",
    "certain",
    "1",
    "1",
    "acme/kernel/config.py:1",
  ]);
});

pageTest("the keyboard alone searches, zooms and chooses", "acme", async (page) => {
  const tabTo = async (selector) => {
    for (let presses = 0; (await focused(page, selector).count()) === 0; presses++) {
      assert.ok(presses < 20, `Tab does not reach ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  await page.keyboard.press("/");
  assert.equal(await focused(page, "#search").inputValue(), "");
  await tabTo(".tile");
  await page.keyboard.press("ArrowRight");
  assert.match(await page.innerText("#tile-note"), /^acme\/kernel\/schemas\/: [\d.]+ KiB in 2 files$/);
  await page.keyboard.press("Enter");
  assert.equal((await crumbs(page)).at(-1), "schemas/");
  await page.keyboard.press("Escape");
  assert.equal((await crumbs(page)).at(-1), "acme/kernel/");
  await tabTo(".node");
  await page.keyboard.press("Enter");
  assert.equal(await focused(page, ".node.chosen").count(), 1);
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".node.chosen").count(), 0);
});

const isDark = (page) =>
  page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);

for (const colorScheme of ["light", "dark"]) {
  const follows = async (page) => {
    assert.equal(await isDark(page), colorScheme === "dark");
    await page.click("#theme");
    assert.equal(await isDark(page), colorScheme !== "dark");
  };
  pageTest(`it follows a ${colorScheme} system, until it is switched`, "acme", follows, { colorScheme });
}

pageTest(
  "it fits a narrow window",
  "acme",
  async (page) => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 400),
  { viewport: { width: 400, height: 800 } },
);

pageTest("markup from an artifact stays text", "hostile", async (page) => {
  await page.selectOption("#depth", "2");
  await page.click(".node:has-text('<img')");
  await search(page, "evil");
  for (const part of ["#finding-list", "#facts", "#treemap"]) {
    assert.ok((await page.textContent(part)).includes("<script>window.ran=1</script>"), part);
  }
  assert.ok((await page.textContent("#graph")).includes("<img src=x"));
  assert.ok((await page.textContent("#treemap")).includes("a\\u{202e}b.txt"));
  assert.equal(await page.locator("script").count(), 2);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

pageTest("its policy refuses markup that a script might add", "acme", async (page, complaints) => {
  await assert.rejects(
    page.evaluate(() => (document.body.innerHTML = "<b>")),
    /TrustedHTML/,
  );
  assert.ok(complaints.splice(0).every((complaint) => complaint.includes("TrustedHTML")));
});

pageTest("a large project is shown a part at a time, and says so", "large", async (page) => {
  assert.equal(await page.locator(".finding").count(), 200);
  await page.click("#finding-list .more");
  assert.equal(await page.locator(".finding").count(), 400);
  await page.selectOption("#depth", "2");
  assert.match(await page.innerText("#graph-note"), /^The \d+ surest of 1,794 edges/);
  await search(page, "outside599");
  assert.deepEqual(await names(page, ".node text"), ["large.part599", "outside599"]);
});

pageTest("an archive that cannot be read has a page too", "damaged", async (page) => {
  assert.match(await page.innerText("#findings"), /failed.*invalid-archive/s);
  assert.match(await page.innerText("#facts"), /Damaged/);
  for (const part of ["#treemap", "#requirement-table", "#ownership-table", "#graph"]) {
    assert.equal(await page.innerText(part), "Unknown: the archive cannot be read.");
  }
});

const json = (name) => JSON.parse(readFileSync(new URL(`${name}.json`, import.meta.url)));
const rows = (page, selector) =>
  page
    .locator(`${selector} tbody tr`)
    .evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
const total = (rows, column) => rows.reduce((sum, row) => sum + Number(row[column]), 0);
const [IMPORTS, MODULES] = [4, 5];

pageTest("times and counts are those of the JSON and of --why", "timing", async (page) => {
  const imports = json("timing").artifacts[0].imports.filter((it) => it.supplier === "requirement");
  const lastSteps = json("why").releases[0].chains.map((chain) => chain.steps.at(-1));
  await page.selectOption("#depth", "1");
  await page.click(".node.required");

  const expected = new Map();
  for (const { when, timing, certainty } of imports) {
    const key = `${when === "import-path" ? "package import" : timing.replace("-", " ")}, ${certainty}`;
    expected.set(key, (expected.get(key) ?? 0) + 1);
  }
  const all = await rows(page, "#edge-table");
  assert.equal(all.length, 9);
  assert.deepEqual(new Map(all.map((row) => [`${row[2]}, ${row[3]}`, Number(row[IMPORTS])])), expected);
  assert.equal(total(all, MODULES), lastSteps.length);

  await page.selectOption("#stages", "import-time");
  const early = await rows(page, "#edge-table");
  const atModuleLevel = lastSteps.filter(({ when }) => ["import-time", "conditional"].includes(when));
  assert.deepEqual([total(early, IMPORTS), total(early, MODULES), atModuleLevel.length], [6, 5, 5]);
  await page.check("#certain");
  const certain = atModuleLevel.filter(({ when, guarded }) => when === "import-time" && !guarded);
  assert.deepEqual([total(await rows(page, "#edge-table"), MODULES), certain.length], [2, 2]);
});

pageTest("guarded and conditional imports are drawn at import time", "timing", async (page) => {
  await page.selectOption("#depth", "2");
  await page.selectOption("#stages", "import-time");
  await page.click(".node.required");
  const drawn = ["", "._conditional", "._guarded", "._guarded_too", "._plain"].map((it) => `learn${it}`);
  assert.deepEqual(await names(page, ".node.package text"), drawn);
});

async function assertShows(page, version, [own, required]) {
  assert.match(await page.inputValue("#artifact-choice"), new RegExp(`^shop-${version}-`));
  assert.match(await page.innerText("#facts"), new RegExp(`shop ${version}`));
  assert.deepEqual(await texts(page, "#ownership-table td:first-child"), [own]);
  assert.deepEqual(await names(page, ".node text"), [required, own]);
}

pageTest("ownership and the graph follow the chosen artifact", "versions", async (page) => {
  await assertShows(page, "1.0", ["shop", "flask"]);
  await page.selectOption("#artifact-choice", { index: 1 });
  await assertShows(page, "2.0", ["store", "django"]);
});

pageTest("Back shows the artifact that the drop-down names", "versions", async (page) => {
  await page.click('a[href="#imports"]');
  await page.selectOption("#artifact-choice", { index: 1 });
  await page.goto("about:blank");
  await page.goBack();
  await assertShows(page, "2.0", ["store", "django"]);
  await page.goBack();
  await page.locator("#facts", { hasText: "shop 1.0" }).waitFor();
  await assertShows(page, "1.0", ["shop", "flask"]);
});

const sectionsFound = (page) => texts(page, "header a.found");

pageTest("a search finds help, source lines and chains, and says where", "acme", async (page) => {
  for (const query of ["add PyYAML", "import yaml", "from .config import"]) {
    await search(page, query);
    assert.deepEqual(await sectionsFound(page), ["Findings 1"], query);
  }
});

pageTest("a search finds import names and deep modules", "timing", async (page) => {
  await page.selectOption("#depth", "2");
  await search(page, "sklearn.svm");
  assert.deepEqual(await sectionsFound(page), ["Requirements 1", "Imports 1"]);
  assert.ok((await names(page, ".node text")).includes("scikit-learn"));
  await search(page, "c.needle");
  assert.deepEqual(await sectionsFound(page), ["Ownership 1", "Imports 1"]);
  assert.deepEqual(await names(page, ".node text"), ["learn._a"]);
});

pageTest("a search offers the other artifacts that match", "versions", async (page) => {
  await search(page, "django");
  assert.deepEqual(await sectionsFound(page), []);
  await page.click("#other-matches button");
  assert.deepEqual(await sectionsFound(page), ["Requirements 1", "Imports 1"]);
});

pageTest("a search keeps the graph in view", "large", async (page) => {
  const isInView = () =>
    page.locator("#graph").evaluate((graph) => {
      const { top, bottom } = graph.getBoundingClientRect();
      return top < innerHeight - 50 && bottom > 100;
    });
  await page.click('a[href="#imports"]');
  await page.keyboard.press("/");
  await page.keyboard.type("outside599");
  await page.locator("header a.found").first().waitFor();
  assert.ok(await isInView());
  await search(page, "");
  assert.ok(await isInView());
});

for (const width of [400, 1280]) {
  const areReadable = async (page) => {
    await page.selectOption("#depth", "2");
    const sizes = await page
      .locator(".node text")
      .evaluateAll((all) => all.map((it) => parseFloat(getComputedStyle(it).fontSize) * it.getScreenCTM().a));
    assert.ok(sizes.length > 10 && Math.min(...sizes) > 10.9, `${Math.min(...sizes)}`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  };
  pageTest(`labels stay readable at ${width} px`, "large", areReadable, { viewport: { width, height: 800 } });
}

pageTest(
  "a narrow window hides no column",
  "acme",
  async (page) => {
    await page.click(".node.unmatched");
    for (const table of ["#requirement-table", "#ownership-table", "#edge-table"]) {
      const edges = await page
        .locator(`${table} td > div`)
        .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().left + it.scrollWidth));
      assert.ok(edges.length > 0 && Math.max(...edges) < 400, table);
    }
  },
  { viewport: { width: 400, height: 800 } },
);

import assert from "node:assert/strict";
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
  assert.deepEqual(await texts(page, "#requirement-table td:first-child > code"), ["yaml"]);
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
    "import path",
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
});

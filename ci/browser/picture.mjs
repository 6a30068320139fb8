// Takes the README's picture: the top of the page for the `acme` wheels.

import { address, launch } from "./browser.mjs";

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1100, height: 800 } });
await page.goto(address("acme"));
const { y, height } = await page.locator("#requirements").boundingBox();
await page.screenshot({
  path: process.argv[2],
  fullPage: true,
  clip: { x: 0, y: 0, width: 1100, height: y + height + 14 },
});
await browser.close();

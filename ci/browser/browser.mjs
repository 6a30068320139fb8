import { chromium } from "playwright-core";

/** Chromium's sandbox stays on, except for root, as whom it cannot start. */
export const launch = () =>
  chromium.launch({
    executablePath: process.env.CHROMIUM,
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic"],
  });

/** ci/page writes the pages beside its copy of this file. */
export const address = (name) => new URL(`${name}.html`, import.meta.url).href;

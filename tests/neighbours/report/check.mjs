// usage: node check.mjs PAGE HOSTILE_PAGE PICTURES
import assert from "node:assert/strict";
import { createRequire } from "node:module";

const { chromium } = createRequire(process.env.NODE_MODULES + "/")("playwright-core");
const [report, hostile, pictures] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });

async function open(file, colorScheme, width) {
  const page = await browser.newPage({ colorScheme, viewport: { width, height: 1180 }, offline: true });
  page.on("request", (request) => assert.equal(request.url(), `file://${file}`));
  page.on("pageerror", assert.fail);
  page.on("dialog", assert.fail);
  await page.goto(`file://${file}`);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it scrolls sideways");
  return page;
}

const backgrounds = new Set();
for (const [scheme, width] of [["light", 960], ["dark", 360]]) {
  const page = await open(report, scheme, width);
  backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  await page.screenshot({ path: `${pictures}/${scheme}.png` });
  await page.screenshot({ path: `${pictures}/${scheme}-whole.png`, fullPage: true });

  const [first, second] = await Promise.all((await page.locator(".bar").all()).map((bar) => bar.boundingBox()));
  assert.ok(first.x < second.x && first.width < second.width);
  const shown = page.locator("#log article:visible");
  const all = await shown.count();
  await page.fill("#filter", "TIMEOUT raised");
  assert.equal(await shown.count(), 1);
  assert.equal(await page.textContent("#shown"), `1 of ${all}`);
  await page.fill("#filter", "");
  assert.equal(await shown.count(), all);
}
assert.equal(backgrounds.size, 2);

const page = await open(hostile, "light", 360);
assert.equal(await page.locator("img, body script").count(), 1);
for (const section of ["attempts", "failures", "findings", "queue", "lessons", "log"]) {
  assert.match(await page.textContent(`#${section}`), /<img src=x onerror=alert\(1\)>/, section);
}
await browser.close();

import { expect } from '@jest/globals';
import type { Browser } from 'playwright-core';
import { CONTRAST_FAULTS } from './contrast.ts';

export type Operator = Awaited<ReturnType<typeof openConsole>>;

/** Runs in the page: what is off the screen, cut short, printed over its neighbour, or too small for a finger. */
const LAYOUT_FAULTS = `[...document.querySelectorAll('#page *, dialog[open] *')].flatMap((element) => {
  const { left, right, width, height } = element.getBoundingClientRect();
  if (!width || !element.checkVisibility() || element.closest('svg, select')) return [];
  const fault =
    (left < 0 || right > innerWidth + 0.5) ? 'off the screen'
    : element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1 && !element.matches('input') ? 'overflows'
    : innerWidth < 500 && element.matches('button, input:not([type=checkbox]), .tick, select, summary, nav a') && height < 44 ? 'too small' : '';
  return fault ? [fault + ': ' + element.outerHTML.slice(0, 120)] : [];
})`;

/** One operator's tab. Whatever the page complains of lands in `complaints`. */
export async function openConsole(browser: Browser, url: string, width: number, complaints: string[]) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  page.setDefaultTimeout(30_000);
  page.on('pageerror', (error) => complaints.push(error.message));
  // Refused and failed requests are part of these tests; a breach of the security policy is not.
  page.on('console', (line) => {
    if (line.type() === 'error' && !/status of 40[1349]|net::ERR_/.test(line.text()))
      complaints.push(line.text());
  });
  page.on('request', (request) => request.url().startsWith(url) || complaints.push(request.url()));
  await page.goto(url);

  const click = (name: string, within = page.locator('body')) =>
    within.getByRole('button', { name, exact: true }).click();
  const dialog = page.getByRole('dialog');
  return {
    page,
    click,
    dialog,
    go: (place: string) => page.goto(`${url}/#/${place}`),
    region: (name: string) => page.getByRole('region', { name, exact: true }),
    confirm: (name: string) => click(name, dialog),
    /** Sooner than the page's own timer. */
    refresh: () => page.evaluate(`dispatchEvent(new Event('refresh'))`),
    sees: (text: string | RegExp, within = 'body') => page.locator(within).getByText(text).first().waitFor(),
    /** Checks the contrast of all text and the layout, in one theme at this width and in the other on a phone. */
    expectReadable: async () => {
      for (const [colorScheme, each] of [
        ['dark', 390],
        ['light', width],
      ] as const) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width: each, height: 800 });
        const faults = await page.evaluate(`[...${CONTRAST_FAULTS}, ...${LAYOUT_FAULTS}]`);
        expect({ [colorScheme]: faults }).toEqual({ [colorScheme]: [] });
      }
    },
    expectTidy: async () => {
      for (const each of width < 500 ? [320, width] : [width]) {
        await page.setViewportSize({ width: each, height: 800 });
        expect(await page.evaluate(LAYOUT_FAULTS)).toEqual([]);
      }
    },
  };
}

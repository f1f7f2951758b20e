import { chromium } from 'playwright-core';

/** Headless, and with none of Chromium's own traffic. */
export function launchBrowser(executablePath: string) {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  return chromium.launch({ executablePath, args });
}

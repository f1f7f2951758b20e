/**
 * Runs in the page: each text whose contrast is under WCAG's 4.5:1, whatever its size. It paints the backgrounds of the
 * text's ancestors over one another, and tries each colour of a gradient.
 */
export const CONTRAST_FAULTS = `(() => {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const luminance = (layers) => {
    for (const [colour, opacity] of [['#fff', 1], ...layers]) {
      Object.assign(canvas, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    }
    const linear = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
      .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
  };
  const backgroundsOf = (element) => {
    if (!element) return { stacks: [[]], opacity: 1 };
    const below = backgroundsOf(element.parentElement);
    const style = getComputedStyle(element);
    if (style.filter !== 'none') throw new Error('A filter changes colours in a way that this check cannot see.');
    const opacity = below.opacity * style.opacity;
    const stops = style.backgroundImage.match(/(rgba?|color|oklab)\\([^)]*\\)/g) ?? ['transparent'];
    const stacks = below.stacks.flatMap((stack) =>
      stops.map((stop) => [...stack, [style.backgroundColor, opacity], [stop, opacity]]));
    return { stacks, opacity };
  };
  const hasText = (element) => element.matches('input:not([type=checkbox]), select, textarea') ||
    [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  const all = [...document.body.querySelectorAll('*')]
    .filter((element) => hasText(element) && element.checkVisibility() && !element.matches(':disabled'));
  if (all.length === 0) return ['There is no text.'];
  return [...new Set(all.flatMap((element) => {
    const { stacks, opacity } = backgroundsOf(element);
    const colours = [undefined, ...(element.placeholder ? ['::placeholder'] : [])]
      .map((part) => getComputedStyle(element, part).color);
    const ratio = Math.min(...colours.flatMap((colour) => stacks.map((stack) => {
      const pair = [luminance(stack), luminance([...stack, [colour, opacity]])].map((each) => each + 0.05);
      return Math.max(...pair) / Math.min(...pair);
    })));
    return ratio < 4.5 ? ratio.toFixed(2) + ' ' + element.localName + '.' + element.className : [];
  }))];
})()`;

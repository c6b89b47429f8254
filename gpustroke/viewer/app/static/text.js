// Numbers, words and colours as they are shown.

export function number(value) {
  if (typeof value !== "number") return value === true ? "yes" : value === false ? "no" : (value ?? "");
  if (value && Math.abs(value) < 1e-3) return value.toExponential(2);
  const digits = Math.abs(value) >= 1000 ? { maximumFractionDigits: 1 } : { maximumSignificantDigits: 4 };
  return value.toLocaleString("en", digits);
}

export const percent = (share) => (share == null ? "" : `${Math.round(100 * share)}%`);
export const count = (n, thing) => `${number(n)} ${n === 1 ? thing : thing.replace(/(x)?$/, (x) => (x ? "xes" : "s"))}`;
export const words = (column) =>
  column
    .replace(/_(px|mm2?|deg)$/, " ($1)")
    .replace("mm2", "mm²")
    .replaceAll("_", " ");
export const singular = (table) => table.slice(0, -1);
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const rgb = (colour) => `rgb(${colour})`;

// Paul Tol's muted scheme, which colour-blind readers can tell apart.
const PALETTE = "#332288 #CC6677 #117733 #DDCC77 #88CCEE #882255 #44AA99 #EE7733 #AA4499 #999933".split(" ");
export const paletteColour = (index) => PALETTE[index] ?? `hsl(${(index * 137.5) % 360} 55% 45%)`;

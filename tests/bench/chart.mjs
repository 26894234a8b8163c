// Draws docs/speed.svg from the first table of docs/benchmarks.md.
import { readFileSync, writeFileSync } from "node:fs";

const docs = new URL("../../docs/", import.meta.url);
const [WIDTH, LEFT, RIGHT, TOP, ROW, GAP] = [780, 310, 60, 44, 22, 30];

const table = /^\|.*\n\|[-|: ]+\n((?:\|.*\n)+)/m.exec(readFileSync(new URL("benchmarks.md", docs)));
const rows = table[1]
  .trim()
  .split("\n")
  .map((line) => line.replace(/[*`]/g, "").split("|"))
  .map(([, work, name, ratio]) => ({ work: work.trim(), name: name.trim(), ratio: ratio.trim() }));
const scale = (WIDTH - LEFT - RIGHT) / Math.max(...rows.map((row) => Number(row.ratio)));

const text = (x, y, words, style = "") => `<text x="${x}" y="${y}" ${style}>${words}</text>`;
const parts = [text(16, 26, "Times faster than textbook A* and Dijkstra", 'font-size="17"')];
let y = TOP;
for (const { work, name, ratio } of rows) {
  if (work) parts.push(text(16, (y += GAP) - 10, work, 'font-weight="bold"'));
  const length = Math.max(1, Math.round(ratio * scale));
  const colour = name.startsWith("navd") ? "#1f6feb" : "#9aa4b0";
  parts.push(
    text(LEFT - 8, y + 13, name, 'text-anchor="end"'),
    `<rect x="${LEFT}" y="${y}" width="${length}" height="${ROW - 5}" fill="${colour}"/>`,
    text(LEFT + length + 6, y + 13, ratio),
  );
  y += ROW;
}
writeFileSync(
  new URL("speed.svg", docs),
  `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + 12}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
${parts.join("\n")}
</svg>
`,
);

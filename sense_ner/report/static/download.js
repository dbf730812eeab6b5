// CSV and SVG downloads of the current view.

const FORMULA = /^(?!-\d+(?:\.\d+)?$)'*(?:[\t\r]|\s*[=+@-])/;
const INVALID_XML = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

function saveFile(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  createElement("a", { href, download: `${document.title}.${name}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Serialize records. As in files/tables.py, text that a spreadsheet would evaluate gets an apostrophe. */
function serializeCsv(records) {
  const escapeCell = (cell) => (typeof cell === "string" && FORMULA.test(cell) ? `'${cell}` : cell);
  const header = Object.keys(records[0] ?? {});
  const rows = [header, ...records.map((record) => header.map((name) => record[name]))];
  return `\ufeff${d3.csvFormatRows(rows.map((row) => row.map(escapeCell)))}\n`;
}

/** Serialize a chart as a standalone figure with its title, the active filters and a legend. */
function serializeSvg({ chart, title, legend = [] }) {
  const width = Number(chart.getAttribute("width"));
  const svg = d3
    .create("svg")
    .attr("font-family", "Helvetica, Arial, sans-serif")
    .attr("font-size", 12)
    .attr("color", INK)
    .attr("fill", INK);
  svg.append("title").text(title);
  svg.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", "white");
  let y = 4;
  const appendLines = (text, fontSize, fontWeight) => {
    for (const line of text.match(new RegExp(`\\S.{0,${Math.floor(width / fontSize / 0.58)}}(?=\\s|$)|\\S+`, "gu")) ??
      []) {
      svg
        .append("text")
        .attr("x", 10)
        .attr("y", (y += fontSize + 5))
        .attr("font-size", fontSize)
        .attr("font-weight", fontWeight)
        .text(line);
    }
  };
  appendLines(title, 14, "bold");
  appendLines(
    listFilters()
      .map(({ text }) => text)
      .join("; "),
    12,
    "normal",
  );
  let x = width;
  for (const { name, color } of legend) {
    const itemWidth = 28 + 6.8 * name.length;
    if (x + itemWidth > width) [x, y] = [10, y + 20];
    svg
      .append("rect")
      .attr("x", x)
      .attr("y", y - 10)
      .attr("width", 11)
      .attr("height", 11)
      .attr("fill", color);
    svg
      .append("text")
      .attr("x", x + 15)
      .attr("y", y)
      .text(name);
    x += itemWidth;
  }
  svg
    .append("g")
    .attr("transform", `translate(0,${y + 10})`)
    .attr("text-anchor", "middle")
    .node()
    .append(...[...chart.children].filter(({ tagName }) => tagName !== "style"));
  const height = y + 14 + Number(chart.getAttribute("height"));
  svg.attr("width", width).attr("height", height).attr("viewBox", [0, 0, width, height].join(" "));
  return new XMLSerializer().serializeToString(svg.node()).replace(INVALID_XML, "");
}

/** Create the download buttons of a chart or table. `getRecords` covers every page; `getFigure` the page shown. */
function createDownloads(name, getRecords, getFigure) {
  const createDownload = (format, type, serialize) =>
    createButton(
      createId(name, format),
      `↓ ${format.toUpperCase()}`,
      () => saveFile(`${name}.${format}`, type, serialize()),
      {
        ariaLabel: `Download ${name} as ${format.toUpperCase()}`,
      },
    );
  return createBlock(
    "downloads",
    createDownload("csv", "text/csv", () => serializeCsv(getRecords())),
    getFigure && createDownload("svg", "image/svg+xml", () => serializeSvg(getFigure())),
  );
}

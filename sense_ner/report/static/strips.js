// "Along each book": the rate in equal bins of each long document.

const STRIP_PAGE_SIZE = 8;
const isLongDocument = (document) => wordCounts[document] >= data.longDocumentWords;

/** Return a map from each document to its mention counts by label code and bin. */
function countBins(documents, indices, binCount) {
  const counts = new Map(
    documents.map((document) => [document, labelField.values.map(() => new Int32Array(binCount))]),
  );
  for (const index of indices) {
    const bins = counts.get(mentions.document[index])?.[labelField.codes[index]];
    if (bins) bins[Math.floor((mentions.percent[index] * binCount) / 100)]++;
  }
  return counts;
}

function renderStrips(container) {
  const binCount = container.clientWidth < 700 ? 10 : 50;
  const binWidth = 100 / binCount;
  const selection = getListSelection(documentField);
  const documents = selection.documents.filter(isLongDocument);
  const counts = countBins(documents, selection.indices, binCount);
  const getRate = (document, count) => (count * binCount * data.rateWords) / wordCounts[document];
  const getName = (document) => getValueName(documentField, documentField.codes[document]);
  // Each sense has one scale for all pages, and its top 2% of bins cannot stretch it.
  const senses = getSelectedLabels().map((label) => {
    const code = findCode(labelField, label);
    const rates = documents.flatMap((document) =>
      [...counts.get(document)[code]].filter(Boolean).map((count) => getRate(document, count)),
    );
    return { label, code, ...createColorScale(getLabelColor(label), d3.quantile(rates, 0.98) ?? 1, formatNumber) };
  });
  const listBins = (document, { label, code, getColor }) =>
    [...counts.get(document)[code]].map((count, bin) => {
      const rate = getRate(document, count);
      return { document, label, count, rate, start: bin * binWidth, end: (bin + 1) * binWidth, color: getColor(rate) };
    });
  const createBin = ({ document, label, count, start, end, color }) => {
    const title = `${getName(document)}, ${start}–${end}%: ${count} ${label}`;
    const onclick = () => {
      updateView({
        ...setFilters([documentField, documentField.values[documentField.codes[document]]], [labelField, label]),
        position: `${start}-${end}`,
      });
      scrollToSection("sentences");
    };
    return createButton(createId("bin", document, label, start), "", onclick, {
      title,
      ariaLabel: title,
      style: { background: color },
    });
  };
  const { rows, pager } = paginate("strips", documents, STRIP_PAGE_SIZE);
  if (!rows.length || !senses.length) return createEmptyNote();
  const buttonRows = [];
  const createBook = (document) => {
    const strips = senses.map((sense) => listBins(document, sense).map(createBin));
    buttonRows.push(...strips);
    const code = documentField.codes[document];
    return createBlock(
      `book ${getRowClass(documentField, code)}`,
      createRowButton("strips", documentField, code),
      createBlock(
        "",
        strips.map((bins) => createBlock("strip", bins)),
      ),
    );
  };
  const axis = createBlock(
    "book",
    createText(""),
    createBlock(
      "axis",
      ["start", "25%", "50%", "75%", "end"].map((text) => createText("", text)),
    ),
  );
  const getRecords = () =>
    documents
      .flatMap((document) => senses.flatMap((sense) => listBins(document, sense)))
      .map(({ document, label, start, end, count, rate }) => ({
        doc_id: getName(document),
        label,
        start_percent: start,
        end_percent: end,
        mentions: count,
        per_10000_words: rate,
      }));
  const getFigure = () => {
    const strips = d3.cross(rows, senses);
    const cells = strips.flatMap(([document, sense], y) =>
      listBins(document, sense).map(({ start, color }) => ({ x: start, y, color })),
    );
    const names = strips.map(
      ([document, { label }]) => `${truncateText(getName(document), 34)}, ${label.toLowerCase()}`,
    );
    const legend = senses.flatMap(({ label, legend }) =>
      legend.map(({ name, color }, index) => ({ name: index ? name : `${getLabelTitle(label)}: ${name}`, color })),
    );
    const x = {
      label: "Position in the text",
      labelOffset: 38,
      ticks: d3.range(0, 100, 10),
      tickFormat: (percent) => `${percent}%`,
    };
    return { title: "Mentions per 10,000 words along each book", legend, chart: plotHeatMap(cells, names, x) };
  };
  return [
    createBlock(
      "toolbar",
      createNote(
        "Mentions per 10,000 words, from first page to last. Choose a part to read it; the arrow keys move between parts.",
      ),
      createDownloads("books", getRecords, getFigure),
    ),
    senses.map(({ label, legend }) => createLegend(legend, getLabelTitle(label))),
    enableArrowKeys(createBlock("books", rows.map(createBook), axis), buttonRows),
    pager,
  ];
}

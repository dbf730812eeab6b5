// The sentences of the selected mentions, each once, with citation and kept columns.

const SENTENCE_PAGE_SIZE = 15;
const metadataColumns = columns.filter(({ name, isDerived }) => !isDerived && name !== "source" && name !== "doc_id");

const getMentionText = (index) =>
  data.unaligned[index] ?? getSentence(index).slice(mentions.start[index], mentions.end[index]);
const getCitation = (index) => data.citations.values[data.citations.codes[index]];

/** Return the [start, end) ranges of the mention. There are several if the table can't tell which occurrence it is. */
function getMentionRanges(index) {
  const length = mentions.end[index] - mentions.start[index];
  return (data.alternatives[index] ?? [mentions.start[index]]).map((start) => ({ start, end: start + length, index }));
}

function findSearchRanges(text, terms) {
  return terms.flatMap(({ pattern }) =>
    [...text.matchAll(new RegExp(pattern.source, "giu"))].map((match) => ({
      start: match.index,
      end: match.index + match[0].length,
    })),
  );
}

/** Split `text` at the edges of mentions and search matches, which may overlap, and mark each piece. */
function highlightSentence(text, indices, terms) {
  const [ranges, matches] = [indices.flatMap(getMentionRanges), findSearchRanges(text, terms)];
  const edges = d3.sort(
    new Set([0, text.length, ...[...ranges, ...matches].flatMap(({ start, end }) => [start, end])]),
  );
  return d3.pairs(edges).map(([start, end]) => {
    const covers = (range) => range.start <= start && end <= range.end;
    const piece = matches.some(covers) ? createText("match", text.slice(start, end)) : text.slice(start, end);
    const range = ranges.find(covers);
    if (!range) return piece;
    const label = getValue(labelField, range.index);
    const isAmbiguous = range.index in data.alternatives;
    const style = {
      background: `${getLabelColor(label)}1f`,
      borderColor: getLabelColor(label),
      borderBottomStyle: isAmbiguous ? "dotted" : "",
    };
    return createElement(
      "mark",
      { style, title: isAmbiguous ? `${label}: one of the dotted occurrences` : label },
      piece,
    );
  });
}

function describeMention(index) {
  const described = attributes.filter(({ name }) => !["label", "wording", "sense_group"].includes(name));
  const parts = described.flatMap((field) => {
    const value = getValue(field, index);
    if (["", "unknown", "unstated"].includes(value)) return [];
    return ["sense_category", "sense_valence", "sense_intensity"].includes(field.name)
      ? value
      : `${field.title.toLowerCase()}: ${value}`;
  });
  if (mentions.negated[index]) parts.unshift("negated");
  if (mentions.score[index] !== null) parts.push(`score ${mentions.score[index].toFixed(2)}`);
  return createBlock(
    "details",
    createLabelTag(getValue(labelField, index)),
    " ",
    createElement("b", {}, getMentionText(index)),
    " ",
    parts.join(" · "),
  );
}

function createSentence(indices, terms) {
  const [index] = indices;
  const metadata = metadataColumns
    .filter((column) => getValue(column, index))
    .map((column) => `${column.name}: ${truncateText(getValue(column, index), 120)}`);
  const reference = [getValue(documentField, index), getCitation(index), ...metadata].filter(Boolean).join(" · ");
  const text = createElement("blockquote", { dir: "auto" }, highlightSentence(getSentence(index), indices, terms));
  return createElement(
    "li",
    {},
    text,
    indices.map(describeMention),
    createElement("cite", { title: getValue(fields.get("source"), index) }, reference),
  );
}

function serializeMention(index) {
  const getCells = (selected) => Object.fromEntries(selected.map((field) => [field.name, getValue(field, index)]));
  return {
    ...getCells([fields.get("source"), documentField]),
    start: mentions.offset[index],
    text: getMentionText(index),
    score: mentions.score[index],
    negated: Boolean(mentions.negated[index]),
    sentence: getSentence(index),
    citation: getCitation(index),
    ...getCells([...attributes, ...metadataColumns]),
  };
}

function renderSentences() {
  const { indices } = getSelection();
  if (!indices.length) return createEmptyNote();
  const starts = d3
    .range(indices.length)
    .filter((rank) => !rank || mentions.sentence[indices[rank]] !== mentions.sentence[indices[rank - 1]]);
  const { rows, pager } = paginate("sentences", d3.range(starts.length), SENTENCE_PAGE_SIZE);
  if (pager) pager.onclick = () => document.getElementById("sentences").scrollIntoView();
  const terms = parseQuery(view.get("search") ?? "");
  return [
    createBlock(
      "toolbar",
      createNote(`${formatCount(indices.length, "mention")} in ${formatCount(starts.length, "sentence")}`),
      createDownloads("mentions", () => indices.map(serializeMention)),
    ),
    createElement(
      "ol",
      { className: "sentences" },
      rows.map((row) => createSentence(indices.slice(starts[row], starts[row + 1]), terms)),
    ),
    pager,
  ];
}

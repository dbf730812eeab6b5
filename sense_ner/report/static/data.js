"use strict";
// The data that page.py embeds. A field holds its sorted distinct `values`, and in `codes` an index
// into them for each document (a column) or each mention (an attribute). Mentions are sorted by document.

const data = JSON.parse(document.getElementById("data").textContent);
const { mentions, words: wordCounts } = data;
const columns = data.columns.map((column) => ({
  ...column,
  title: column.name === "source" ? "source (file)" : column.name,
  isColumn: true,
}));
const attributes = data.attributes;
const fields = new Map([...attributes, ...columns].map((field) => [field.name, field]));
const labelField = fields.get("label");
const valenceField = fields.get("sense_valence");
const sourceField = fields.get("sense_source");
const locationField = fields.get("sense_location");
const wordingField = fields.get("wording");
const documentField = fields.get("doc_id");
const ALL_DOCUMENTS = d3.range(wordCounts.length);
const ALL_MENTIONS = d3.range(mentions.document.length);

const SENSE_COLORS = new Map([
  ["SOUND", "#2563a8"],
  ["SMELL", "#8a4b9e"],
]);
const OTHER_COLORS = ["#8f6100", "#0f7173", "#a83266", "#4d6b1f", "#59524a"];
const VALENCE_COLORS = new Map([
  ["unpleasant", "#cf5532"],
  ["neutral", "#b9b4a8"],
  ["pleasant", "#1d7f74"],
]);
const SENSE_TITLES = new Map([
  ["SOUND", "Sounds"],
  ["SMELL", "Smells"],
]);
const otherLabels = labelField.values.filter((label) => !SENSE_COLORS.has(label));

/** The field whose values divide each bar into colored segments. */
const segmentField = valenceField ?? labelField;

function getLabelColor(label) {
  return SENSE_COLORS.get(label) ?? OTHER_COLORS[otherLabels.indexOf(label) % OTHER_COLORS.length];
}

function getSegmentColor(value, index) {
  if (!valenceField) return getLabelColor(value);
  return VALENCE_COLORS.get(value) ?? (value ? OTHER_COLORS[index % OTHER_COLORS.length] : "#dedad0");
}

const segments = segmentField.values.map((value, code) => ({
  name: value || "(none)",
  color: getSegmentColor(value, code),
}));

const getLabelTitle = (label) => SENSE_TITLES.get(label) ?? label;
const getCode = (field, mention) => field.codes[field.isColumn ? mentions.document[mention] : mention];
const getValue = (field, mention) => field.values[getCode(field, mention)];
const getSentence = (mention) => data.sentences[mentions.sentence[mention]];
const getValueName = (field, code) => field.values[code] || (field.isColumn ? "(empty)" : "(none)");

/** Return the code of a value, or undefined if the field does not have it. */
function findCode(field, value) {
  field.index ??= new Map(field.values.map((value, code) => [value, code]));
  return field.index.get(value);
}

const formatInteger = d3.format(",.0f");
const formatNumber = (value) => (value >= 100 ? formatInteger(value) : value ? d3.format(".3~r")(value) : "0");
const formatRate = (value) => (value >= 100 || !value ? formatInteger(value) : d3.format(".3r")(value));
const formatPercent = (value) => `${d3.format(value && value < 0.001 ? ".1r" : ".1f")(100 * value)}%`;
const formatCount = (count, noun) => `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;
const normalizeText = (text) => text.normalize().toLowerCase().replaceAll("’", "'");

/** The measures. `estimator` names the function of statistics.js; totals are not divided by the group's size. */
const MEASURES = new Map(
  [
    { name: "share", title: "Share of documents with a mention", estimator: "share", format: formatPercent },
    { name: "rate", title: "Mentions per 10,000 words", estimator: "rate", format: formatRate },
    { name: "documents", title: "Documents with a mention", estimator: "share", isTotal: true, format: formatInteger },
    { name: "mentions", title: "Mentions", estimator: "rate", isTotal: true, format: formatInteger },
  ]
    .filter(({ isTotal }) => isTotal || data.hasDocuments)
    .map((measure) => [measure.name, { ...measure, formatTick: d3.format(measure.name === "share" ? ".3~%" : ",~f") }]),
);

// The tests behind the comparison of two groups.

/** Return the documents' sides (0 or 1, and else -1), their sizes, and the two groups' codes. */
function getComparedGroups(column) {
  const filtered = getFilterValues(column);
  const selection = filtered.length > 1 ? getListSelection(column) : getSelection(column);
  const first = findCode(column, view.get("first") ?? filtered.at(-1)) ?? getRankedGroups()[0]?.key;
  const second = findCode(column, view.get("second"));
  const getSide = (document) => {
    const code = column.codes[document];
    return code === first ? 0 : second === undefined || code === second ? 1 : -1;
  };
  const sizes = sumDocuments(selection.documents, getSide);
  return { first, second, getSide, sizes: [sizes.get(0), sizes.get(1)], indices: selection.indices };
}

/** Test each (label, value) of `field` that has enough mentions in the two groups together. */
function compareValues({ getSide, sizes, indices }, field, estimator) {
  const valueCount = field.values.length;
  const getKey = (index) => labelField.codes[index] * valueCount + field.codes[index];
  const sides = [0, 1].map((side) =>
    sumMentions(
      indices.filter((index) => getSide(mentions.document[index]) === side),
      getKey,
    ),
  );
  const rows = [];
  for (const key of d3.sort(new Set([...sides[0].keys(), ...sides[1].keys()]))) {
    const cells = sides.map((sums, side) => ({ size: sizes[side], sums: sums.get(key) ?? EMPTY_SUMS }));
    const name = field.values[key % valueCount];
    if (!name || cells[0].sums.mentions + cells[1].sums.mentions < data.minComparedMentions) continue;
    const values = cells.map((cell) => estimator.getCount(cell) / estimator.getExposure(cell));
    const label = labelField.values[Math.floor(key / valueCount)];
    rows.push({ key, label, name, cells, values, ratio: values[0] / values[1], p: estimator.getPValue(...cells) });
  }
  return adjustPValues(rows);
}

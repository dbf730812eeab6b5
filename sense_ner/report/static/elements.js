// DOM components. Users' text only ever becomes text nodes and attribute values.

/** Create an element. An `id` lets `renderPage` restore the focus after the element is replaced. */
function createElement(tag, { style = {}, ...properties } = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  Object.assign(element.style, style);
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

const createText = (className, ...children) => createElement("span", { className }, ...children);
const createBlock = (className, ...children) => createElement("div", { className }, ...children);
const createNote = (...children) => createElement("p", { className: "note" }, ...children);
const createButton = (id, text, onclick, properties) => createElement("button", { id, onclick, ...properties }, text);
const createId = (...parts) => parts.map((part) => encodeURIComponent(String(part).toWellFormed())).join(":");

/** Create a select for `view[key]` from [value, text] pairs. `resets` are further changes that it applies. */
function createSelect(section, title, key, options, selected, resets = {}) {
  const onchange = ({ target }) => updateView({ [key]: target.value, ...resets });
  const items = options.map(([value, text]) => createElement("option", { value, selected: value === selected }, text));
  const select = createElement("select", { id: createId(section, key), autocomplete: "off", onchange }, items);
  return createElement("label", {}, createText("caption", title), select);
}

/** Create a text input for `view[key]`. One edit makes one history entry, however many keys it takes. */
function createSearchInput(key, title, { resets = {}, ...properties } = {}) {
  let timer;
  const oninput = ({ target, isComposing }) => {
    clearTimeout(timer);
    if (isComposing) return;
    timer = setTimeout(
      () => updateView({ [key]: target.value || null, ...resets }, { replaceHistory: view.has(key) && !!target.value }),
      200,
    );
  };
  const value = view.get(key) ?? "";
  const options = { id: key, type: "search", autocomplete: "off", value, oninput, ...properties };
  const input = createElement("input", options);
  input.addEventListener("compositionend", oninput);
  return createElement("label", {}, createText("caption", title), input);
}

function createMeasureSelect(section) {
  const options = [...MEASURES.values()].map(({ name, title }) => [name, title]);
  return createSelect(section, "Measure", "measure", options, getMeasure().name);
}

function createGroupSelect(section, title) {
  const resets = { first: null, second: null, sort: null, find: null, "page.groups": null, "page.crosstab": null };
  return createSelect(
    section,
    title,
    "by",
    columns.map(({ name, title }) => [name, title]),
    getGroupColumn().name,
    resets,
  );
}

/** Return the current page of `rows` and its pager. The buttons stay focusable at either end. */
function paginate(name, rows, pageSize, noun = "") {
  const lastPage = Math.max(Math.ceil(rows.length / pageSize), 1);
  const page = Math.min(Math.max(parseInt(view.get(PAGE_PREFIX + name)) || 1, 1), lastPage);
  const [start, end] = [(page - 1) * pageSize, Math.min(page * pageSize, rows.length)];
  const createStep = (symbol, ariaLabel, target) => {
    const isDisabled = target < 1 || target > lastPage;
    const onclick = () => isDisabled || updateView({ [PAGE_PREFIX + name]: target > 1 ? target : null });
    return createButton(createId(name, ariaLabel), symbol, onclick, { ariaLabel, ariaDisabled: String(isDisabled) });
  };
  const range = `${noun} ${formatInteger(start + 1)}–${formatInteger(end)} of ${formatInteger(rows.length)}`.trim();
  const pager =
    lastPage > 1 &&
    createBlock("pager", createStep("‹", "Previous page", page - 1), createStep("›", "Next page", page + 1), range);
  return { rows: rows.slice(start, end), pager };
}

/** Create the button of a list row, which toggles the filter of `field` and keeps the other rows visible. */
function createRowButton(listName, field, code, changes = {}) {
  const [value, name] = [field.values[code], getValueName(field, code)];
  const onclick = () =>
    updateView({ ...changes, ...toggleFilter(field, value, { highlight: true }) }, { keepPage: listName });
  const ariaPressed = String(getFilterValues(field).includes(value));
  return createButton(createId(listName, "row", code), name, onclick, {
    className: "link name",
    title: name,
    ariaPressed,
  });
}

/** Return the class of a row under the filter of its own field. */
function getRowClass(field, code) {
  const values = getFilterValues(field);
  return !values.length ? "" : values.includes(field.values[code]) ? "selected" : "excluded";
}

function createLegend(items, title = "") {
  const createItem = ({ name, color }) => createText("key", createElement("i", { style: { background: color } }), name);
  return createBlock("legend", title && createText("", title), items.map(createItem));
}

/** Create a table from columns with `title`, `className`, `render(row)` and optionally `sort`. */
function createTable(className, tableColumns, rows, getClass = () => "") {
  const createHeading = ({ title, className = "", sort = null }) =>
    createElement("th", { scope: "col", className, ariaSort: sort }, title);
  const createCell =
    (row) =>
    ({ render, className = "" }, index) =>
      createElement(index ? "td" : "th", index ? { className } : { className, scope: "row" }, render(row));
  const body = rows.map((row) => createElement("tr", { className: getClass(row) }, tableColumns.map(createCell(row))));
  const head = createElement("thead", {}, createElement("tr", {}, tableColumns.map(createHeading)));
  return createElement("table", { className }, head, createElement("tbody", {}, body));
}

function createValueList(counts) {
  return counts
    .map(([value, count], index) => [index ? ", " : "", value, createText("muted", `\u00a0${formatInteger(count)}`)])
    .flat();
}

/** Make a grid of buttons one tab stop, in which the arrow keys, Home and End move the focus. */
function enableArrowKeys(container, buttonRows) {
  const buttons = buttonRows.flat();
  const setTabStop = (target) => buttons.forEach((button) => (button.tabIndex = button === target ? 0 : -1));
  setTabStop(buttons[0]);
  container.addEventListener("focusin", ({ target }) => buttons.includes(target) && setTabStop(target));
  container.addEventListener("keydown", (event) => {
    const row = buttonRows.findIndex((candidates) => candidates.includes(event.target));
    if (row < 0 || event.altKey || event.metaKey) return;
    const column = buttonRows[row].indexOf(event.target);
    const moves = {
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
    };
    const move = { ...moves, Home: [row, 0], End: [row, buttonRows[row].length - 1] }[event.key];
    if (!move) return;
    event.preventDefault();
    buttonRows[move[0]]?.[move[1]]?.focus();
  });
  return container;
}

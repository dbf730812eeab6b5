// Renders the page from the view state. A section is redrawn only if state that it reads has changed.

const GROUP_KEYS = ["by", "measure", "sort", "find"];
const SECTIONS = [
  {
    id: "breakdown",
    link: "What",
    title: "What is it, and is it a problem?",
    render: renderBreakdown,
    keys: labelField.values.map((label) => `page.${label}-`),
  },
  {
    id: "groups",
    link: "Groups",
    title: "Which group has most?",
    render: renderGroups,
    keys: [...GROUP_KEYS, "page.groups"],
  },
  data.hasDocuments && {
    id: "comparison",
    link: "Compare",
    title: "What sets a group apart?",
    render: renderComparison,
    keys: ["by", "measure", "first", "second", "direction", "page.comparison"],
  },
  data.period && {
    id: "timeline",
    link: "Time",
    title: "How does it change over time?",
    render: renderTimeline,
    keys: ["measure", "period"],
    isResponsive: true,
  },
  {
    id: "crosstab",
    link: "Cross",
    title: "Two columns at once",
    render: renderCrosstab,
    keys: [...GROUP_KEYS, "cross", "page.crosstab"],
  },
  (sourceField ?? locationField) && {
    id: "relations",
    link: "Relations",
    title: "What makes which, and where?",
    render: renderRelations,
    keys: ["subject", "lookup", "page.relations"],
  },
  ALL_DOCUMENTS.some(isLongDocument) && {
    id: "strips",
    link: "Books",
    title: "Along each book",
    render: renderStrips,
    keys: ["page.strips"],
    isResponsive: true,
  },
  { id: "sentences", link: "Sentences", title: "The sentences", render: renderSentences, keys: ["page.sentences"] },
].filter(Boolean);
const REGIONS = [
  { id: "summary", render: renderSummary, keys: [] },
  { id: "chips", render: renderChips, keys: [] },
  // Replacing the input while it is typed in would close an on-screen keyboard.
  {
    id: "search-box",
    render: renderSearchBox,
    keys: [],
    isCurrent: () => document.getElementById("search")?.value === (view.get("search") ?? ""),
  },
  { id: "facets", render: renderFilterPanel, keys: [] },
  ...SECTIONS,
];

function scrollToSection(id) {
  document.getElementById(id).scrollIntoView();
  document.querySelector(`#${id} h2`).focus({ preventScroll: true });
}

function renderRegion(region) {
  const container = document.querySelector(`#${region.id} > .content`) ?? document.getElementById(region.id);
  const state = [...view].filter(
    ([key]) => isFilterKey(key) || key === "highlight" || region.keys.some((prefix) => key.startsWith(prefix)),
  );
  const signature = JSON.stringify([state, region.isResponsive && container.clientWidth]);
  if (region.isCurrent ? region.isCurrent() : signature === region.signature) return;
  region.signature = signature;
  const scrollOffsets = new Map(
    [...container.querySelectorAll(".options")].map((list) => [list.ariaLabel, list.scrollTop]),
  );
  container.replaceChildren(...[region.render(container)].flat(3).filter(Boolean));
  for (const list of container.querySelectorAll(".options")) list.scrollTop = scrollOffsets.get(list.ariaLabel) ?? 0;
}

/** Render, then give the focus to the element that replaced the focused one, at the same height on screen. */
function renderPage() {
  const focused = document.activeElement;
  const { selectionStart, selectionEnd } = focused;
  const section = focused.closest("main section");
  const { top } = focused.getBoundingClientRect();
  REGIONS.forEach(renderRegion);
  if (focused.isConnected) return;
  const replacement = document.getElementById(focused.id);
  const fallback =
    section?.querySelector("h2") ?? document.querySelector("#chips button") ?? document.getElementById("chips");
  (replacement ?? fallback).focus({ preventScroll: true });
  if (typeof selectionStart === "number") replacement?.setSelectionRange(selectionStart, selectionEnd);
  if (replacement && section && top > 0 && top < innerHeight)
    scrollBy(0, replacement.getBoundingClientRect().top - top);
}

function initializePage() {
  for (const { id, link, title } of SECTIONS) {
    const heading = createElement("h2", { tabIndex: -1 }, title);
    document
      .querySelector("main")
      .append(createElement("section", { id, ariaLabel: title }, heading, createBlock("content")));
    document
      .getElementById("links")
      .append(createButton(`link-${id}`, link, () => scrollToSection(id), { className: "link" }));
  }
  document.getElementById("notices").append(...data.notices.map((notice) => createElement("p", {}, notice)));
  const [panel, isWide] = [document.getElementById("filters"), matchMedia("(min-width: 1000px)")];
  panel.open = isWide.matches;
  isWide.addEventListener("change", () => (panel.open = isWide.matches));
  document.getElementById("show-filters").onclick = () => {
    panel.open = true;
    panel.scrollIntoView();
    panel.firstElementChild.focus({ preventScroll: true });
  };
  addEventListener("hashchange", () => {
    view = new URLSearchParams(location.hash.slice(1));
    renderPage();
  });
  addEventListener("resize", renderPage);
  renderPage();
}

initializePage();

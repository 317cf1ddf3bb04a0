// Sorts, filters and pages the summary, and keeps the cards below in step with it. What is on show
// follows from one value, the view, which the browser's history keeps for going back and reloading.
// The address holds its filter, or else the card that the reader is at.
function enhanceFleet(fleet) {
  const [summary, search, showing, previous, next, cards, missing, narrowed] =
    ["summary", "search", "showing", "previous", "next", "cards", "missing", "narrowed"].map((id) => document.getElementById(id));
  const pageSize = Number(fleet.dataset.pageSize);
  const headings = [...fleet.tHead.rows[0].cells];
  const kinds = [...document.querySelectorAll("[name=show]")];
  const selects = [...document.querySelectorAll(".scope select")];
  const packs = [...document.querySelectorAll(".pack")];
  const entries = [...fleet.tBodies[0].rows].map((row, urgency) => ({
    row,
    urgency,
    id: row.querySelector("a").hash.slice(1),
    card: cards.children[urgency],
    sums: Object.fromEntries(row.dataset.sums.split(" ").map((pair) => pair.split("="))),
    group: [row.dataset.group?.toLowerCase()],
    region: row.dataset.region.split(" "),
    text: [row.querySelector("small").title, ...[...row.cells].slice(0, 3).map((cell) => cell.textContent)].join(" ").toLowerCase(),
  }));
  const byID = new Map(entries.map((entry) => [entry.id, entry]));
  // row and card are the id of the table whose row, or card, the reader is at.
  let view = { ...NO_FILTER, column: 0, descending: false, page: 0, row: null, card: null };
  let order = "0 false";
  let matching = entries;
  let shown = [];

  function sort() {
    const wanted = `${view.column} ${view.descending}`;
    if (order === wanted) return;
    order = wanted;
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[view.column].setAttribute("aria-sort", view.descending ? "descending" : "ascending");
    entries.sort(comparison(headings[view.column], view.descending ? -1 : 1));
    fleet.tBodies[0].append(...entries.map(({ row }) => row));
  }

  function filter() {
    // A report that was made again may have no table of the kind that was on show.
    const chosen = kinds.find(({ value }) => value === view.show) ?? kinds[0];
    chosen.checked = true;
    if (search.value !== view.search) search.value = view.search;
    for (const select of selects) {
      const isWanted = ({ value }) => value.toLowerCase() === view[select.name].toLowerCase();
      const option = [...select.options].find(isWanted) ?? select.appendChild(new Option(view[select.name], view[select.name]));
      option.selected = true;
    }
    const words = view.search.toLowerCase().split(/\s+/);
    const exact = ["group", "region"].filter((name) => view[name]);
    const ofAnyKind = entries.filter((entry) =>
      exact.every((name) => entry[name].includes(view[name].toLowerCase())) && words.every((word) => entry.text.includes(word)),
    );
    matching = ofAnyKind.filter(({ sums }) => !chosen.value || sums[chosen.value]);
    const matches = new Set(matching);
    for (const entry of entries) entry.row.hidden = !matches.has(entry);

    showSums(summary.querySelector("fieldset"), ofAnyKind);
    showSums(document.getElementById("totals"), matching);
    const named = [view.group, view.region, chosen.value && chosen.nextSibling.data.trim(), view.search && `“${view.search}”`];
    narrowed.hidden = !named.some(Boolean);
    narrowed.firstChild.textContent =
      `Totals of ${quantity(matching.length)} of ${quantity(entries.length)} tables: ${named.filter(Boolean).join(", ")}`;
    foldPanelsOfAll(exact.length > 0);
  }

  function turn() {
    const last = Math.max(0, Math.ceil(matching.length / pageSize) - 1);
    view.page = Math.min(view.page, last);
    shown = matching.slice(view.page * pageSize, (view.page + 1) * pageSize);
    const onPage = new Set(shown);
    for (const entry of entries) entry.row.classList.toggle("off-page", !onPage.has(entry));
    previous.hidden = next.hidden = last === 0;
    // A disabled button would drop the keyboard's focus.
    previous.setAttribute("aria-disabled", view.page === 0);
    next.setAttribute("aria-disabled", view.page === last);
    showing.textContent = describePage(view.page * pageSize, shown.length, matching.length, entries.length);
  }

  // showCards is false if the reader moved on while the cards were being unpacked.
  async function showCards() {
    const wanted = shown;
    if (wanted.some(({ card }) => !card)) {
      // The old cards go at once, so that none stands under another table's row, but their room stays.
      cards.setAttribute("aria-busy", true);
      await unpackCards(wanted.filter(({ card }) => !card), packs, pageSize);
      if (wanted !== shown) return false;
    }
    cards.removeAttribute("aria-busy");
    if (cards.children.length !== shown.length || shown.some(({ card }, i) => cards.children[i] !== card)) {
      cards.replaceChildren(...shown.map(({ card }) => card));
    }
    drawWhenNear(cards);
    return true;
  }

  async function show(wanted) {
    view = { ...wanted };
    const [atRow, atCard] = [byID.get(view.row), byID.get(view.card)];
    const entry = atRow ?? atCard;
    missing.hidden = !view.card || Boolean(atCard);
    sort();
    filter();
    if (entry?.row.hidden) {
      view = { ...view, ...NO_FILTER };
      filter();
    }
    if (entry) view.page = Math.floor(matching.indexOf(entry) / pageSize);
    turn();
    remember(view);
    if (!(await showCards())) return;
    if (atCard) {
      atCard.card.querySelector("details").open = true;
      goTo(atCard.card.querySelector("summary"), atCard.card, "start");
    } else if (atRow) {
      goTo(atRow.row.querySelector("a"), atRow.row, "center");
    } else if (!missing.hidden) {
      missing.scrollIntoView();
    }
  }

  function remember(state) {
    history.replaceState(state, "", location.href.split("#")[0] + hashOf(state));
    // The browser would scroll to a card's old place before the card was back in it.
    history.scrollRestoration = state.row || state.card ? "manual" : "auto";
  }

  function goTo(focused, scrolled, block) {
    focused.focus({ preventScroll: true });
    scrolled.scrollIntoView({ block });
  }

  const change = (changes) => show({ ...view, page: 0, row: null, card: null, ...changes });

  // arrive follows the history, or else an address that the reader opened or typed.
  function arrive() {
    const id = location.hash.slice(1);
    const isTable = id && !id.includes("=") && (byID.has(id) || !document.getElementById(id));
    const place = isTable ? { card: id } : { ...filterIn(id), page: 0, card: null };
    show(history.state ?? { ...view, row: null, ...place });
  }

  // follow notes where the reader leaves from, so that going back returns there.
  function follow(event) {
    const link = event.target.closest("a.table, .links a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const card = link.closest("article")?.id;
    const id = card ?? link.hash.slice(1);
    const [atRow, atCard] = [{ ...view, row: id, card: null }, { ...view, row: null, card: id }];
    remember(card ? atCard : fleet.contains(link) ? atRow : { ...view, row: null, card: null });
    history.pushState(null, "", link.hash);
    show(link.matches(".back") ? atRow : atCard);
  }

  for (const [button, by] of [[previous, -1], [next, 1]]) {
    button.addEventListener("click", () => {
      if (button.getAttribute("aria-disabled") === "true") return;
      change({ page: view.page + by });
      goTo(fleet, summary, "start");
    });
  }
  headings.forEach((heading, column) =>
    heading.addEventListener("click", () =>
      change({ column, descending: column === view.column ? !view.descending : heading.dataset.sort === "figure" }),
    ),
  );
  document.querySelector(".controls").addEventListener("input", () =>
    change({ search: search.value, show: kinds.find(({ checked }) => checked).value }),
  );
  for (const select of selects) select.addEventListener("change", () => change({ [select.name]: select.value }));
  document.getElementById("clear").addEventListener("click", () => change(NO_FILTER));
  document.addEventListener("click", follow);
  addEventListener("popstate", arrive);
  arrive();
}

const NO_FILTER = { group: "", region: "", show: "", search: "" };

function filterIn(hash) {
  const given = new URLSearchParams(hash);
  return Object.fromEntries(Object.keys(NO_FILTER).map((name) => [name, given.get(name) ?? ""]));
}

function hashOf(view) {
  const filter = Object.keys(NO_FILTER).filter((name) => view[name]).map((name) => [name, view[name]]);
  const hash = view.card ?? String(new URLSearchParams(filter));
  return hash && `#${hash}`;
}

// showSums draws each total within an element, as Show in sums.go does for all the tables.
function showSums(within, entries) {
  const sum = (name) => entries.reduce((total, { sums }) => total + Number(sums[name] ?? 0), 0);
  const noneJudged = entries.length > 0 && sum("unjudged") === entries.length;
  for (const element of within.querySelectorAll("[data-sum]")) {
    const amount = sum(element.dataset.sum);
    const text = element.dataset.sum.endsWith("USD") ? dollars.format(amount / 100) : wholeNumbers.format(amount);
    element.textContent = amount === 0 && noneJudged ? "–" : text;
    element.classList.toggle("none", amount === 0);
  }
}

const dollars = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

// foldPanelsOfAll puts away the panels that are about every table, and brings them back as they were.
function foldPanelsOfAll(fold) {
  if (document.body.classList.contains("part") === fold) return;
  document.body.classList.toggle("part", fold);
  for (const panel of document.querySelectorAll(".of-all")) {
    [panel.open, panel.wasOpen] = [!fold && (panel.open || panel.wasOpen), panel.open];
  }
}

// comparison orders by a column. Tables without a figure come last either way.
function comparison(heading, sign) {
  const cell = (entry) => entry.row.cells[heading.cellIndex];
  const collator = new Intl.Collator("en", { numeric: true });
  const compare = {
    urgency: (a, b) => sign * (a.urgency - b.urgency),
    text: (a, b) => sign * collator.compare(cell(a).textContent, cell(b).textContent),
    figure: (a, b) => {
      const [x, y] = [a, b].map((entry) => Number(cell(entry).dataset.value));
      return isNaN(x) - isNaN(y) || sign * (x - y);
    },
  }[heading.dataset.sort];
  return (a, b) => compare(a, b) || a.urgency - b.urgency;
}

function describePage(before, shown, matching, all) {
  const figure = (n) => n.toLocaleString("en");
  if (matching === 0) return "No table matches.";
  const filtered = matching < all ? `${figure(matching)} of ${figure(all)} tables match.` : "";
  if (shown === matching) return filtered;
  return `${filtered} Advice for ${figure(before + 1)} to ${figure(before + shown)} of ${figure(matching)} is below.`.trim();
}

// unpackCards inflates cards, which the same templates wrote and escaped as they did the first page.
// Each pack holds one later page, in order of urgency, cut into pieces as pack.go describes.
function unpackCards(entries, packs, pageSize) {
  const inflated = new Map();
  return Promise.all(
    entries.map(async (entry) => {
      const pack = packs[Math.floor(entry.urgency / pageSize) - 1];
      if (!inflated.has(pack)) inflated.set(pack, inflate(pack.content.textContent));
      const pieces = await inflated.get(pack);
      const markup = pieces.filter((_, i) => i % pageSize === entry.urgency % pageSize).join("");
      entry.card ??= Object.assign(document.createElement("article"), { id: entry.id, innerHTML: markup });
    }),
  );
}

async function inflate(base64) {
  const stream = new Response(bytesOf(base64)).body.pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).text()).split("\0");
}


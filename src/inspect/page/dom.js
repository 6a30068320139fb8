// Builds elements. A string only ever becomes a text node or the value of a harmless attribute.

const byId = (id) => document.getElementById(id);

/** Spells out the characters that would hide or reorder text. */
function visible(text) {
  const active = /[\0-\x08\n-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
  return String(text).replace(active, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
}

/** Replaces an element's children with nodes and strings; lists are opened and blanks skipped. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity).filter((child) => child || child === 0)) {
    element.append(child instanceof Node ? child : visible(child));
  }
  return element;
}

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  return fill(element, children);
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

function button(className, onclick, ...children) {
  return Object.assign(html("button", className, children), { type: "button", onclick });
}

const code = (text) => html("code", "", text);
const dim = (...children) => html("span", "dim", children);
const badge = (sort, text) => html("span", `badge ${sort}`, text);
const empty = (text) => html("p", "empty", text);
const separated = (items) => items.map((item, index) => [index > 0 && ", ", item]);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const place = ({ member, line }) => (line ? `${member}:${line}` : member);
const fileName = (path) => path.split(/[\\/]/).pop();
const stageWords = (stage) =>
  ({ tests: "in tests", "import-path": "package import" })[stage] ?? stage.replace("-", " ");

/** A message, with its names in backticks as code. */
const prose = (text) => text.split("`").map((part, index) => (index % 2 ? code(part) : part));

/** A path, which may break after a slash. */
const pathCode = (text) =>
  html(
    "code",
    "",
    text.split(/(?<=\/)/).map((part) => [part, html("wbr")]),
  );

function showSize(bytes) {
  const power = [3, 2, 1].find((power) => bytes >= 1024 ** power) ?? 0;
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** `query` is in lower case. */
const matches = (query, ...texts) =>
  !query || texts.flat().some((text) => text?.toLowerCase().includes(query));

/** Appends the first items to `list`, and gives a button that appends more. */
function paged(list, items, render) {
  const PAGE = 200;
  let shown = 0;
  const showMore = () => {
    list.append(...items.slice(shown, shown + PAGE).map(render));
    shown += PAGE;
    more.hidden = shown >= items.length;
    fill(more, `Show more (${items.length - shown} left)`);
  };
  const more = button("more", showMore);
  showMore();
  return items.length > PAGE && more;
}

/** Each cell carries its heading too, which a narrow window shows beside it. */
function table(headings, items, cells) {
  const heading = (text) => html("th", "", text);
  const cell = (contents, column) => {
    const element = html("td", "", html("div", "", contents));
    element.dataset.label = headings[column];
    return element;
  };
  const body = html("tbody");
  const more = paged(body, items, (item) => html("tr", "", cells(item).map(cell)));
  return [html("table", "", html("thead", "", html("tr", "", headings.map(heading))), body), more];
}

/** Makes some elements one stop of the Tab key, with the arrow keys moving between them. */
function rove(elements) {
  const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
  elements.forEach((element, index) => {
    element.tabIndex = index === 0 ? 0 : -1;
    element.addEventListener("keydown", (event) => {
      if (!steps[event.key] || event.altKey) return;
      event.preventDefault();
      const next = elements.at((index + steps[event.key]) % elements.length);
      [element.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    });
  });
}

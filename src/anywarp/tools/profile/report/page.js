"use strict";

const WIDTH = 1200, MARGIN = 110, SECTOR = 32, WORD = 4, LANE_HEIGHT = 20, TARGET_TOP = 100;

// Shows the kernel that the address points into.
function follow() {
  const target = document.getElementById(location.hash.slice(1));
  const shown = target?.closest("article") ?? document.querySelector("article");
  for (const article of document.querySelectorAll("article")) article.hidden = article !== shown;
  for (const link of document.querySelectorAll("#kernels a")) {
    if (link.hash === `#${shown.id}`) link.setAttribute("aria-current", "true");
    else link.removeAttribute("aria-current");
  }
  target?.focus({ preventScroll: target === shown });
}

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function box(svg, kind, x, y, width, height, text = "") {
  add(svg, "rect", { class: kind, x, y, width, height });
  if (text !== "") add(svg, "text", { class: "mid ink", x: x + width / 2, y: y + height / 2 + 4 }, text);
}

// Each of the two below returns the height that it took, and for each lane an x and its words.
function drawSectors(svg, access) {
  const sectorOf = (address) => Math.floor(address / SECTOR);
  const sectors = [...new Set(access.lanes.map(([, at]) => sectorOf(at)))].sort((a, b) => a - b);
  const gaps = sectors.filter((sector, n) => n && sector > sectors[n - 1] + 1).length;
  const width = Math.min(260, (WIDTH - MARGIN) / (sectors.length + gaps / 4));
  const lefts = new Map();
  let x = MARGIN;
  sectors.forEach((sector, n) => {
    if (n && sector > sectors[n - 1] + 1) x += width / 4;
    lefts.set(sector, x);
    box(svg, "box", x, TARGET_TOP, width, 30);
    if (width > 7 * `${sector}`.length || n % 3 === 0)
      add(svg, "text", { class: "mid", x: x + width / 2, y: TARGET_TOP + 44 }, sector);
    x += width;
  });
  add(svg, "text", { x: 0, y: TARGET_TOP + 19 }, "bytes used");
  add(svg, "text", { x: 0, y: TARGET_TOP + 44 }, "sector");
  const ends = access.lanes.map(([, at]) => {
    const left = lefts.get(sectorOf(at)) + (at % SECTOR) / SECTOR * width;
    const used = access.size / SECTOR * width;
    box(svg, "used", left + 0.5, TARGET_TOP + 3, Math.max(used - 1, 1.5), 24);
    return [left + used / 2, `sector ${sectorOf(at)}`];
  });
  return [TARGET_TOP + 52, ends];
}

function drawBanks(svg, access) {
  const width = (WIDTH - MARGIN) / access.banks, words = Math.ceil(access.size / WORD);
  const passes = [];  // each has a phase, and by bank the word and the lanes that it serves
  const ends = access.lanes.map(([lane, at]) => {
    const word = Math.floor(at / WORD), bank = word % access.banks;
    const phase = Math.floor(lane / access.phase);
    const fits = ({ cells }) => !cells[bank] || (access.shares && cells[bank].word === word);
    let pass = passes.find((other) => other.phase === phase && fits(other));
    if (!pass) passes.push(pass = { phase, cells: [] });
    (pass.cells[bank] ??= { word, lanes: [] }).lanes.push(lane);
    return [MARGIN + (bank + words / 2) * width, `bank ${bank}, pass ${passes.indexOf(pass) + 1}`];
  });
  add(svg, "text", { x: 0, y: TARGET_TOP + 13 }, "bank");
  for (let bank = 0; bank < access.banks; bank++)
    add(svg, "text", { class: "mid", x: MARGIN + (bank + 0.5) * width, y: TARGET_TOP + 13 }, bank);
  const height = passes.length > 16 ? 14 : 20;
  passes.forEach(({ phase, cells }, n) => {
    const y = TARGET_TOP + 20 + n * height, isExtra = passes[n - 1]?.phase === phase;
    add(svg, "text", { x: 0, y: y + height / 2 + 4 }, `pass ${n + 1}${isExtra ? ": conflict" : ""}`);
    box(svg, "idle", MARGIN, y, WIDTH - MARGIN - 1, height);
    cells.forEach(({ lanes }, bank) => {
      const text = lanes.length > 1 ? `${lanes[0]}+` : lanes[0];
      box(svg, isExtra ? "extra" : "box", MARGIN + bank * width, y, words * width, height, text);
    });
  });
  return [TARGET_TOP + 24 + passes.length * height, ends];
}

function drawAccess(section, access) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const [height, ends] = (access.banks ? drawBanks : drawSectors)(svg, access);
  const width = (WIDTH - MARGIN - 1) / access.width, active = new Map(access.lanes);
  add(svg, "text", { x: 0, y: 15 }, "lane");
  for (let lane = 0; lane < access.width; lane++)
    box(svg, active.has(lane) ? "box" : "idle", MARGIN + lane * width, 1, width, LANE_HEIGHT, lane);
  const table = section.querySelector("details tbody");
  table.replaceChildren();
  access.lanes.forEach(([lane, at], n) => {
    const [x2, words] = ends[n], x1 = MARGIN + (lane + 0.5) * width;
    add(svg, "line", { class: "wire", x1, y1: LANE_HEIGHT + 1, x2, y2: TARGET_TOP });
    const row = add(table, "tr", {});
    for (const number of [lane, at]) add(row, "td", {}, number);
    add(row, "td", { class: "text" }, words);
  });
  svg.setAttribute("viewBox", `0 0 ${WIDTH} ${height}`);
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", access.summary);
  section.querySelector(".drawing").replaceChildren(svg);
  section.querySelector(".summary").textContent = access.summary;
  const link = section.querySelector("a");
  link.hidden = !access.anchor;
  link.href = `#${access.anchor}`;
}

for (const section of document.querySelectorAll("section.access")) {
  const accesses = JSON.parse(section.querySelector("script").textContent);
  const choice = section.querySelector("select");
  const draw = () => drawAccess(section, accesses[choice.selectedIndex]);
  choice.addEventListener("change", draw);
  draw();
}
addEventListener("hashchange", follow);
follow();

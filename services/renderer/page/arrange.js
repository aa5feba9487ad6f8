// Makes the page ready for paper. `finish` is what the renderer calls.

function force(element, styles) {
  for (const [name, value] of Object.entries(styles)) element.style?.setProperty(name, value, "important");
}

const hide = (element) => force(element, { display: "none" });
const UNCLIPPED = { overflow: "visible", height: "auto", "max-height": "none" };

function lineage(elements) {
  const found = new Set();
  for (let element of elements) while ((element = element.parentElement)) found.add(element);
  return found;
}

// The content stays in place, so that the site's styles for it still apply.
function isolate(roots) {
  const above = lineage(roots);
  for (const parent of above) {
    force(parent, {
      ...UNCLIPPED, display: "block", position: "static", float: "none", width: "auto",
      "min-width": "0", "min-height": "0", "max-width": "none", margin: "0", padding: "0", border: "0",
    });
    for (const child of [...parent.childNodes]) {
      if (above.has(child) || roots.includes(child)) continue;
      if (child.nodeType === Node.ELEMENT_NODE) hide(child);
      else child.remove();
    }
  }
  for (const root of roots) {
    if (root.matches("div, main, article, section")) force(root, { float: "none", width: "auto" });
  }
}

// On paper, a fixed banner would cover every page, and a scrolling box would cut its content off.
function release(roots) {
  const holders = new Set([...lineage(roots), ...roots]);
  const whole = length(document.body);
  const changes = [];
  for (const element of [document.documentElement, ...document.querySelectorAll("body, body *:not(svg *)")]) {
    const { position, overflow } = getComputedStyle(element);
    if (position === "fixed" || position === "sticky") {
      const isContent = holders.has(element) || element.querySelector("h1, table") || length(element) > whole / 2;
      changes.push([element, position === "sticky" || isContent ? { position: "static" } : { display: "none" }]);
    }
    if (holders.has(element) ? overflow !== "visible" : /auto|scroll/.test(overflow)) {
      const clips = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
      if (clips || holders.has(element) || element.querySelector("table")) changes.push([element, UNCLIPPED]);
    }
  }
  for (const [element, styles] of changes) force(element, styles);
}

// Returns the width, in pixels, that the content takes when it is given `room`.
function fit(roots, room) {
  const page = document.documentElement;
  const within = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  for (const image of within("img").filter((image) => image.width > room / 1.5)) {
    force(image, { "max-width": "100%", height: "auto" });
  }
  for (const text of within("pre").filter((text) => text.scrollWidth > 1.5 * room)) {
    force(text, { "white-space": "pre-wrap", "overflow-wrap": "anywhere" });
  }
  if (document.contentType.startsWith("image/")) force(document.body, { background: "none", height: "auto" });
  const rigid = within("table, pre, canvas, iframe, svg[width]");
  const before = page.style.cssText;
  force(page, { width: `${room}px` });
  const edges = [...roots, ...rigid].map((element) => {
    const box = element.getBoundingClientRect();
    return box.width ? box.left + (element.matches("pre") ? element.scrollWidth : box.width) : 0;
  });
  page.style.cssText = before;
  return edges.reduce((widest, edge) => Math.max(widest, edge), 0);
}

function isCss(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
    return true;
  } catch {
    return false;
  }
}

// Selectors in jQuery's dialect are matched outside, on this copy of the page.
function numberedMarkup() {
  document.querySelectorAll("*").forEach((element, number) => element.setAttribute("data-accessio", number));
  return document.documentElement.outerHTML.toWellFormed();
}

const showsPdf = (element) =>
  isShown(element) && (element.type === "application/pdf" || /^[^?#]*\.pdf($|[?#])/i.test(element.data ?? element.src));

const addressOf = (element) => element.data ?? element.src ?? "";
const isOnTheWeb = (address) => typeof address === "string" && address.startsWith("http");
const labelOf = (control) =>
  (control.innerText?.trim() || control.value || control.ariaLabel || control.title || "").toString().slice(0, 200).toWellFormed();
const MOST_CONTROLS = 200;
const BARE_LENGTH = 80; // a site's name and its motto

// What tells a viewer, a request for consent, or a few words round a link, from a publication.
function signs(roots, embedded, controls, isBare) {
  const whole = describe(isBare && document.body ? [document.body] : [], () => false);
  const frames = roots.flatMap((root) => [...root.querySelectorAll("iframe, frame, object, embed")]);
  return {
    isViewer: Boolean(document.querySelector("#viewerContainer, .pdfViewer")),
    shownPdfs: frames.filter(showsPdf).map(addressOf).filter(isOnTheWeb),
    frameUrls: embedded.map(addressOf).filter(isOnTheWeb),
    controls: controls.map(labelOf),
    wholeText: whole.plain,
    wholeControls: whole.controls.slice(0, MOST_CONTROLS).map(labelOf),
    links: controls
      .filter((control) => isOnTheWeb(control.href))
      .map((link) => ({ url: link.href, text: labelOf(link), downloads: link.hasAttribute("download") || link.type === "application/pdf" })),
  };
}

let embeddedInContent = [];

async function finish({ content, hide: unwanted, room }) {
  if (![content ?? "*", ...unwanted].every(isCss)) return { markup: numberedMarkup() };
  for (const selector of unwanted) document.querySelectorAll(selector).forEach(hide);
  await picturesLoaded();
  // A picture that cannot be read is as good as a blank page.
  if (document.contentType.startsWith("image/") && !document.images[0]?.naturalWidth) return { matches: 1 };
  const body = document.body ?? document.documentElement;
  const matches = content ? [...document.querySelectorAll(content)] : [document.body ? mainContent() : body];
  const roots = matches.filter((root) => isShown(root) && !(content && root.parentElement?.closest(content)));
  const { embedded, text, plain, images, controls } = describe(roots, content ? () => false : furnitureTest(matches[0]));
  const heading = [...document.querySelectorAll("h1")].find(isShown);
  const seen = {
    matches: matches.length,
    // A title in the page's header belongs to the publication all the same.
    text: text && !content && heading && !roots[0].querySelector("h1") ? `${heading.innerText} ${text}` : text,
    plain,
    ...signs(roots, embedded, controls.slice(0, MOST_CONTROLS), !content && !images.length && plain.length < BARE_LENGTH),
    images,
    frames: embedded.length,
    headings: [document.title, (heading ?? document.querySelector("h2"))?.innerText ?? ""].map((s) => s.toWellFormed()),
    asksPassword: roots.some((root) => [...root.querySelectorAll("input[type=password]")].some(isShown)),
    embedsPdf: roots.some((root) => [...root.querySelectorAll("iframe, frame, object, embed")].some(showsPdf)),
    scripted: document.scripts.length > 0 || Boolean(body.onload),
  };
  embeddedInContent = embedded;
  if (document.body && (text || images.length || embedded.length)) {
    if (content) isolate(roots);
    release(roots);
    if (room) seen.width = fit(roots, room);
  }
  return seen;
}

Object.defineProperty(window, "__accessio", {
  value: {
    settle,
    finish,
    embedded: (index) => embeddedInContent[index],
    // Where nothing can still be under way, one call does for both.
    async settleAndFinish(capture) {
      if (!(await settle())) return { unfinished: true };
      const isInert = !document.querySelector("script, iframe, frame, object, embed, body[onload]");
      return isInert ? finish(capture) : { busy: true };
    },
  },
});

// What on a page is the publication, and a description of it that ignores mere markup.

const MAIN = ["main, [role=main]", "#main-content, #maincontent", "article", "#content", "#main"];
const CONTROLS = "nav, dialog, [role=navigation], [role=search], [role=dialog], [role=alertdialog]";
const SURROUNDINGS = "header, footer, aside, [role=banner], [role=contentinfo], [role=complementary]";
const FURNITURE_NAMES =
  /\b(ads?|advert(isement)?s?|banner|breadcrumbs?|consent (bar|box|manager|notice)|cookies?|csrf|gdpr|masthead|nav|navbar|navigation|promo|site (alert|notice)|subscribe|twitter timeline)\b/;
// Words that content uses too, as in "market-share". They count only on a block of links.
const LINK_LIST_NAMES = /\b(latest|menu|more|newsletter|pager|popular|recent|related|shar(e|ing)|sidebar|social|tags|trending|widget)\b/;
const OUTER_NAMES = /\b(alert|announcement|footer|header|sidebar|ticker)\b/;
const PARAGRAPH_LENGTH = 400;
const PICTURE_PIXELS = 100;
const PLAIN_LENGTH = 5000; // beyond this, a page is not judged by its words

const length = (element) => (element.innerText ?? "").trim().length;
const isShown = (element) => element.checkVisibility() || getComputedStyle(element).display === "contents";

function namesOf(element) {
  const names = `${element.id} ${element.getAttribute("class") ?? ""}`;
  const words = names.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_]+/g, " ").toLowerCase();
  // As in "topnav" and "footer2".
  return words.replace(/\b(?:global|main|page|side|site|top)?(banner|footer|header|menu|nav)\d*\b/g, "$1");
}

function isMostlyLinks(element) {
  const linked = [...element.querySelectorAll("a[href], button")].reduce((sum, a) => sum + length(a), 0);
  return linked > 0.5 * length(element);
}

function holdsPicture(element) {
  const pictures = element.querySelectorAll("img, svg, canvas, iframe, object, embed");
  return [...pictures].some((picture) => picture.getBoundingClientRect().width >= PICTURE_PIXELS);
}

// The page's own mark for its main content, or else the body.
function mainContent() {
  for (const selector of MAIN) {
    const found = [...document.querySelectorAll(selector)].filter(isShown);
    const outermost = found.filter((element) => !element.parentElement?.closest(selector));
    if (outermost.length !== 1) continue;
    // A lone article may be a teaser beside the real text.
    const isSure = selector === MAIN[0] || outermost[0].querySelector("h1");
    const least = isSure ? 0 : length(document.body) / 2;
    if (length(outermost[0]) > least || holdsPicture(outermost[0])) return outermost[0];
  }
  return document.body;
}

// Returns a test for what surrounds the publication inside `root`. In doubt, a thing is content.
function furnitureTest(root) {
  const whole = length(root);
  return (element) => {
    if (element === root) return false;
    if (element.matches(CONTROLS)) return true;
    const names = namesOf(element);
    const isOuter = root === document.body && !element.parentElement?.closest("article, section, figure, table");
    const isSuspect =
      FURNITURE_NAMES.test(names) ||
      (isOuter && (element.matches(SURROUNDINGS) || OUTER_NAMES.test(names))) ||
      ((LINK_LIST_NAMES.test(names) || element.matches("aside")) && isMostlyLinks(element)) ||
      (isOuter && element.parentElement === root && element.matches("div") &&
        element.querySelectorAll("a").length > 2 && isMostlyLinks(element));
    if (!isSuspect || element.closest("figure, table:has(th), svg") || element.querySelector("th, figure")) return false;
    if (element.matches("h1, h2, h3, h4") || /\bad hoc\b/.test(names)) return false;
    // A section of a report may be called "inland-navigation".
    if (!isOuter && length(element) > PARAGRAPH_LENGTH && !isMostlyLinks(element)) return false;
    // Wrappers have names such as "has-banner".
    const holdsText = element.querySelector("h1, article") || length(element) > PARAGRAPH_LENGTH;
    return !(holdsText && length(element) > whole / 2);
  };
}

// Text and drawings as one string, with the addresses of the images, and the frames and controls met on the way.
function describe(roots, isFurniture) {
  const pieces = [];
  const words = [];
  const images = [];
  const embedded = [];
  const controls = [];

  function visit(node, isVisible) {
    if (node.nodeType === Node.TEXT_NODE && isVisible) {
      pieces.push(node.data);
      words.push(node.data.replace(/\s+/g, " "));
    }
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches("noscript, script, style, select, textarea")) return;
    const style = getComputedStyle(node);
    if (style.display === "none" || isFurniture(node)) return;
    const shown = style.visibility === "visible";
    const edge = /^(inline|contents)$/.test(style.display) && node.localName !== "br" ? "" : " ";
    pieces.push(edge);
    words.push(edge && "\n");
    if (shown) notePictures(node, style);
    if (shown && node.matches("a[href], button, [role=button], input[type=submit], input[type=button]")) controls.push(node);
    const inner = node.assignedNodes?.({ flatten: true }) ?? (node.shadowRoot ?? node).childNodes;
    for (const child of inner) visit(child, shown);
    pieces.push(edge);
    words.push(edge && "\n");
  }

  function noteImage(url) {
    if (url.startsWith("data:")) pieces.push(` ${url} `);
    else if (url.startsWith("http")) images.push(url.split("#")[0]);
  }

  function notePictures(element, style) {
    for (const [, url] of style.backgroundImage.matchAll(/url\("(.*?)"\)/g)) noteImage(url);
    if (element instanceof SVGElement) {
      pieces.push(` ${shape(element, style)} `);
      if (element.localName === "image") noteImage(URL.parse(element.href.baseVal, document.baseURI)?.href ?? "");
    } else if (element.matches("img")) {
      const isBeacon = element.matches("[width='1'], [width='0']") || element.naturalWidth * element.naturalHeight === 1;
      if (!isBeacon || element.width > 2) noteImage(element.currentSrc || element.src);
    } else if (element.matches("canvas")) pieces.push(` ${drawing(element)} `);
    else if (element.matches("iframe, frame, object, embed")) {
      if (element.clientWidth >= PICTURE_PIXELS) embedded.push(element);
      if (element.matches("object, embed")) noteImage(element.data ?? element.src);
    } else if (element.matches("meter, progress")) pieces.push(` ${element.value}/${element.max} `);
    else if (element.matches("del, s, strike, sup, sub")) pieces.push(`<${element.localName}>`);
    else if (style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.backgroundImage !== "none") {
      // A bar of a chart that is drawn in CSS.
      const sizes = element.getAttribute("style")?.match(/(width|height|flex[\w-]*|--[\w-]+|gradient)\s*[:(][^;]+/g);
      if (sizes) pieces.push(` ${sizes.join().replace(/\s/g, "")} `);
    }
  }

  for (const root of roots) visit(root, true);
  const plain = words.join("").replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : " ")).trim().slice(0, PLAIN_LENGTH).toWellFormed();
  return { plain, text: pieces.join("").replace(/\s+/g, " ").trim().toWellFormed(), images, embedded, controls };
}

// Charting libraries number their ids afresh at each load.
function shape(element, style) {
  const kept = [...element.attributes]
    .filter(({ name }) => !/^(id|class|nonce|xmlns.*|data-.*|aria-.*|.*href)$/.test(name))
    .map(({ name, value }) => `${name}=${value}`);
  return [element.localName, ...kept.sort(), style.fill, style.stroke].join().replace(/url\([^)]*\)/g, "url");
}

function drawing(canvas) {
  try {
    return canvas.toDataURL();
  } catch {
    return "canvas"; // it holds another site's image, so the browser lets nobody read it
  }
}

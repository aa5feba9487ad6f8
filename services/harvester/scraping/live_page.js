// Evaluated in a scraped page. Numbers its elements, so that Python can name them in snapshots.
([command, options]) => {
  const state = (window[Symbol.for("accessio")] ??= (() => {
    const fresh = { numbers: new WeakMap(), elements: new Map(), links: new WeakMap() };
    fresh.changed = performance.now();
    new MutationObserver(() => (fresh.changed = performance.now())).observe(document, {
      childList: true,
      characterData: true,
      subtree: true,
    });
    return fresh;
  })());
  const element = (number) => state.elements.get(number)?.deref();
  const inert = document.implementation.createHTMLDocument("");
  const everything = (root) => [root, ...root.querySelectorAll("*")];

  // A copy in a document without a window runs no script and loads nothing.
  const copy = (root) => {
    const twin = inert.importNode(root, true);
    const twins = everything(twin);
    everything(root).forEach((live, index) => mark(live, twins[index]));
    return twin;
  };

  const mark = (live, twin) => {
    if (!state.numbers.has(live)) {
      const number = live === document.documentElement ? 0 : options.next++;
      state.numbers.set(live, number);
      state.elements.set(number, new WeakRef(live));
    }
    twin.setAttribute(options.numberMark, state.numbers.get(live));
    if (state.links.has(live)) twin.setAttribute(options.linkMark, state.links.get(live));
    if (getComputedStyle(live).display === "none") twin.setAttribute(options.hiddenMark, "");
    if (live.localName === "noscript") twin.textContent = "";
    if (!options.embedded) return;
    if (live.ownerDocument !== document) {
      for (const name of ["href", "src"]) {
        if (live.hasAttribute(name) && live[name]) twin.setAttribute(name, live[name]);
      }
    }
    if (live.shadowRoot) twin.append(wrapped(options.shadowTag, live.shadowRoot));
    if (live.contentDocument?.body) twin.after(wrapped(options.frameTag, live.contentDocument.body));
  };

  const wrapped = (tag, root) => {
    const wrapper = inert.createElement(tag);
    for (const child of root.childNodes) {
      wrapper.append(child.nodeType === Node.ELEMENT_NODE ? copy(child) : inert.importNode(child));
    }
    return wrapper;
  };

  const click = (target) => {
    // A pager's list item stands for the link inside it.
    const control = "a,button,input,label,[onclick]";
    const inner = target.closest(control) ? [] : target.querySelectorAll(control);
    const chosen = inner.length === 1 && target.localName === "li" ? inner[0] : target;
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      chosen.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, composed: true }));
    }
  };

  const commands = {
    quietFor: () => (performance.now() - state.changed) / 1000,

    snapshot() {
      const doctype = document.compatMode === "CSS1Compat" ? "<!doctype html>" : "";
      return [doctype + copy(document.documentElement).outerHTML.toWellFormed(), options.next];
    },

    // After this call has returned, since a click may replace the document.
    click() {
      const target = element(options.number);
      state.changed = performance.now();
      if (target) setTimeout(click, 0, target);
    },

    // A screen at a time, since some lists keep only what is in view. True at the bottom.
    async scroll() {
      state.changed = performance.now();
      let box = element(options.box);
      for (let inner = element(options.last); !box && inner; inner = inner.parentElement) {
        const scrolls = /auto|scroll/.test(getComputedStyle(inner).overflowY);
        if (scrolls && inner !== document.body && inner.scrollHeight > inner.clientHeight) box = inner;
      }
      box ??= document.scrollingElement;
      const before = box.scrollTop;
      const edge = box === document.scrollingElement ? 0 : box.getBoundingClientRect().top;
      const last = (element(options.last)?.getBoundingClientRect().top ?? edge) - edge;
      box.scrollBy({ top: Math.max(box.clientHeight * 0.9, last - 1), behavior: "instant" });
      // A list too short to scroll never hears the event that makes it grow.
      if (box.scrollTop === before) box.dispatchEvent(new Event("scroll", { bubbles: true }));
      await new Promise((done) => setTimeout(done, 40));
      return box.scrollTop === before;
    },

    // Clicks, notes where the page wanted to go, and stays.
    async traceLink() {
      const target = element(options.number);
      if (!target) return;
      const open = window.open;
      const stop = new AbortController();
      const url = await new Promise((done) => {
        window.open = (to) => done(to && new URL(to, document.baseURI).href);
        const stay = (event, to) => (event.preventDefault(), done(to));
        navigation.addEventListener("navigate", (e) => stay(e, e.destination.url), stop);
        const newTab = (e) => e.target.closest("a[href][target=_blank]")?.href;
        addEventListener("click", (e) => newTab(e) && !e.defaultPrevented && stay(e, newTab(e)), stop);
        setTimeout(done, options.seconds * 1000);
        click(target);
      });
      window.open = open;
      stop.abort();
      if (url) state.links.set(target, url);
    },
  };
  return commands[command]();
};

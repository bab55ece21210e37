// Blocking a result's site, the notice that offers to undo it, and the way back later.
/* exported blockControls, blockReason, unblockButton */

const TOAST_MS = 15_000;

/**
 * One click blocks the site. On a shared host it first offers the author's part or the whole.
 * @param {Result} result
 */
function blockControls(result) {
  const sites = sitesOf(result.record.url ?? "");
  const controls = element("span", { class: "block-controls" });
  /** @type {(label: string, name: string, work: (byKey: boolean) => void) => HTMLElement} */
  const button = (label, name, work) => {
    /** @param {Event} event */
    const click = (event) => {
      const { detail: clicks } = /** @type {UIEvent} */ (event);
      // The second of a double click would fall on whatever has moved under the pointer.
      if (clicks < 2) work(clicks === 0);
    };
    const attributes = { class: "block", "data-key": "block", "aria-label": name, title: name };
    return element("button", { ...attributes, click }, icon("never"), label);
  };
  const fold = () => {
    const name = `Block ${sites.at(-1)}${sites.length > 1 ? " or part of it" : ""}`;
    const blockSite = (/** @type {boolean} */ byKey) => block(sites[0], result, byKey);
    redraw(controls, button("Block", name, sites.length > 1 ? unfold : blockSite));
  };
  const unfold = () => {
    const part = isVideo(sites[0]) ? "this video" : readable(sites[0]);
    const choices = [`Block ${part}`, `Block all of ${sites[1]}`].map((label, position) =>
      button(label, label, (byKey) => block(sites[position], result, byKey).then(fold)),
    );
    redraw(controls, ...choices, linkButton("cancel", "Cancel", fold));
  };
  fold();
  return controls;
}

/**
 * @param {string} site
 * @param {Result} result
 * @param {boolean} byKey The keyboard's focus then needs a place, as the result goes.
 */
async function block(site, result, byKey) {
  await reporting(result.node, async () => {
    const { rule, replaced } = await ask("block", { rule: site });
    const [{ blocked_by }] = await ask("annotate", { records: [result.record] });
    const stays = blocked_by ? "" : " This result stays, as it is saved or has an exception.";
    const undo = () => (replaced ? ask("block", { rule: replaced }) : ask("unblock", { rule }));
    const toast = showToast(result.node, `Blocked ${readable(rule)}.${stays}`, undo);
    if (byKey) toast.querySelector("button")?.focus({ preventScroll: true });
  });
}

/** @param {Block} block */
function blockReason({ rule, list }) {
  return list === null ? `Your rule ${readable(rule)}` : `${readable(rule)} in the list ${list}`;
}

/**
 * A rule of the user's is dropped. A list's stays, as it may cover many other sites.
 * @param {Block} block
 * @param {string} url Of a result that it blocks.
 * @param {Element} near Something in the page.
 */
function unblockButton({ rule, list }, url, near) {
  const site = list === null ? rule : sitesOf(url)[0];
  const work = () =>
    list === null ? ask("unblock", { rule }) : ask("block", { rule: `@${site}` });
  const button = linkButton(`unblock ${site}`, "Unblock", () => reporting(near, work));
  button.ariaLabel = button.title = `Unblock ${readable(site)}`;
  return button;
}

/**
 * @param {Element} near
 * @param {() => Promise<unknown>} work
 * @returns {Promise<unknown>}
 */
function reporting(near, work) {
  return work().catch((error) => showToast(near, Problem.from(error).message));
}

/**
 * @param {Element} near Gives it its theme.
 * @param {string} message
 * @param {() => Promise<unknown>} [undo]
 */
function showToast(near, message, undo) {
  document.querySelector("[data-genresift=toast]")?.remove();
  const widget = new Widget("toast");
  const close = () => widget.host.remove();
  const toast = element(
    "div",
    { class: "toast", role: "alert", popover: "manual" },
    element("span", {}, message),
    undo && linkButton("undo", "Undo", () => reporting(near, () => undo().then(close))),
    linkButton("close", "Close", close),
  );
  toast.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  widget.root.append(toast);
  widget.blendWith({ node: near });
  document.documentElement.append(widget.host);
  toast.showPopover();
  const expire = () =>
    toast.matches(":hover, :focus-within") ? setTimeout(expire, TOAST_MS) : close();
  setTimeout(expire, TOAST_MS);
  return toast;
}

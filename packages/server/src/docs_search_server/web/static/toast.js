// Short messages that go away by themselves.

import { el, fill } from "./dom.js";
import { icon } from "./icons.js";

export function toast(message, { failed = false, offer } = {}) {
  const node = el(
    failed ? "div.toast.failed" : "div.toast",
    { onclick: () => node.remove() },
    icon(failed ? "warning" : "check"),
    el("span", {}, message),
    offer,
  );
  fill(document.querySelector(".toasts"), node);
  setTimeout(() => node.remove(), failed || offer ? 10000 : 3000);
}

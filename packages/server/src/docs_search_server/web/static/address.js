// The page's addresses. All that a view shows is in the query string, so it can be shared.

/** Keeps a path prefix, and leaves out a `user:password@` that the visitor typed. */
export const ROOT = location.origin + location.pathname.replace(/[^/]*$/, "");
export const ALL = "all";

let show;

export function query(parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return given.length ? `?${new URLSearchParams(given)}`.replaceAll("%2F", "/") : "";
}

export const link = (route) => query(route) || "./";

export function currentRoute() {
  const anchor = new URLSearchParams(`a=${location.hash.slice(1)}`).get("a");
  return { ...Object.fromEntries(new URLSearchParams(location.search)), anchor };
}

/** `typed` marks a step of search as you type, which the next such step replaces. */
export function go(address, { replace = false, typed = false } = {}) {
  const same = new URL(address, location).href === location.href;
  if (replace || same || (typed && history.state?.typed)) {
    history.replaceState({ typed }, "", address);
  } else {
    rememberScroll();
    history.pushState({ typed }, "", address);
  }
  return show({ typed });
}

export const refresh = () => show({ scroll: scrollY });

export function followAddresses(onChange) {
  show = onChange;
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => show({ scroll: history.state?.scroll }));
  addEventListener("scrollend", rememberScroll);
  addEventListener("click", (event) => {
    const target = event.target.closest("a[href]:not([target], [download])");
    const special = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (!target || special || event.defaultPrevented) return;
    event.preventDefault();
    go(target.href);
  });
  return show({ scroll: history.state?.scroll });
}

function rememberScroll() {
  history.replaceState({ ...history.state, scroll: scrollY }, "");
}

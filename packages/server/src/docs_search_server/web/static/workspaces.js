// Lets the visitor choose a workspace.

import { usableWorkspaces, workspaceLabel } from "./access.js";
import { ALL, currentRoute } from "./address.js";
import { get } from "./api.js";
import { ask } from "./dialog.js";
import { el } from "./dom.js";
import { t } from "./language.js";

export function workspaceSelect(names, chosen) {
  const option = (name) =>
    el("option", { value: name, selected: name === chosen }, workspaceLabel(name));
  return el("select", { "aria-label": t("workspace") }, names.map(option));
}

/** The one on show. Under "all workspaces" it asks, and gives undefined for Cancel. */
export async function workspaceToWrite() {
  const { ws = "" } = currentRoute();
  if (ws !== ALL) return ws;
  const select = workspaceSelect(usableWorkspaces(await get("api/stats", { ws })));
  const choice = await ask(t("whichWorkspace"), select, {
    cancel: "outlined",
    continue: "primary",
  });
  return choice === "continue" ? select.value : undefined;
}

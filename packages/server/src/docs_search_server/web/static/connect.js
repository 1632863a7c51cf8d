// The panel with the command that connects agents to this server. It never holds a secret.

import { access } from "./access.js";
import { ALL, currentRoute, ROOT } from "./address.js";
import { copyable } from "./controls.js";
import { ask } from "./dialog.js";
import { el } from "./dom.js";
import { t } from "./language.js";

export function showConnect() {
  const { ws } = currentRoute();
  const words = ["docs-search-install", "--url", ROOT.slice(0, -1)];
  if (access.user) words.push("--mcp-arg", `user=${access.user}`);
  if (ws && ws !== ALL) words.push("--mcp-arg", `workspace=${ws}`);
  const local = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  const body = [
    el("p", {}, t("connectHint")),
    command(words.map(quoted).join(" ")),
    access.signed_in && el("p", {}, t("connectSecret")),
    local && el("p", {}, t("connectLocal")),
    el("p", {}, t("connectInstall")),
    command("pip install ."),
  ];
  return ask(t("connect"), body, { close: "outlined" });
}

const command = (text) => copyable(el("pre", {}, text));

/** A shared address can name any workspace, and the name must reach a shell as text. */
function quoted(word) {
  if (/^[\p{L}\p{N}_./:=@-]+$/u.test(word)) return word;
  // Double quotes mean the same in sh, PowerShell and cmd, if none of these is inside.
  if (!/["“”„$`\\!%\p{Cc}]/u.test(word)) return `"${word}"`;
  if (!/['‘’‚‛"&|<>^\\\p{Cc}]/u.test(word)) return `'${word}'`;
  return `${word.split("=")[0]}=NAME`;
}

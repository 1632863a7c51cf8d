// Calls the server. Every failure becomes one kind of error, with a message for people.

import { query, ROOT } from "./address.js";
import { knows, t } from "./language.js";

export class Failure extends Error {
  constructor(reply) {
    super(knows(`error.${reply.code}`) ? t(`error.${reply.code}`, reply) : reply.detail);
    this.code = reply.code;
    this.reply = reply;
  }
}

export const get = (route, parameters, signal) => send(route, parameters, { signal });

export const post = (route, parameters, body) => send(route, parameters, { method: "POST", body });

async function send(route, parameters, options) {
  let response, reply;
  try {
    response = await fetch(ROOT + route + query(parameters), options);
    reply = await response.json();
  } catch {
    // No reply, or a reverse proxy's page in place of ours.
    const code = response?.status === 413 ? "too_large" : response ? "not_json" : "unreachable";
    reply = { code, status: response?.status };
  }
  options.signal?.throwIfAborted();
  if (reply.code) throw new Failure(reply);
  return reply;
}

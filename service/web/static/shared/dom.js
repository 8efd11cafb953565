// Building the page from nodes. A string only ever becomes text, never markup.

export const byId = (id) => document.getElementById(id);

/** An HTML element with these properties and children. Children that are false or absent are left out. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

/** A message of the service, with its `option_names` set as code. */
function prose(message) {
  return message.split(/`([a-z_]+)`/).map((part, place) => (place % 2 ? element("code", {}, part) : part));
}

/** Fill a part of the page, or hide it if there is nothing to put there. */
export function showAll(part, children) {
  part.replaceChildren(...children);
  part.hidden = !children.length;
}

export const warn = (part, messages) =>
  showAll(part, messages.map((message) => element("p", { className: "notice" }, ...prose(message))));

/** Put a message in a notice, or hide the notice if there is none. */
export const say = (notice, message) => showAll(notice, message ? prose(message) : []);

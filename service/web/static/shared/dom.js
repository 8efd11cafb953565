// Building the page from nodes. A string only ever becomes text, never markup.

export const byId = (id) => document.getElementById(id);

/** An HTML element with these properties and children. Children that are false or absent are left out. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

/** A message of the service, with its `option_names` set as code. */
export function prose(message) {
  return message.split(/`([a-z_]+)`/).map((part, place) => (place % 2 ? element("code", {}, part) : part));
}

/** Put a message in a notice, or hide the notice if there is none. */
export function say(notice, message = "") {
  notice.replaceChildren(...prose(message));
  notice.hidden = !message;
}

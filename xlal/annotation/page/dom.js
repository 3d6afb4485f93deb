// Users' text only ever goes into the page as text nodes and attribute values.

export const byId = (id) => document.getElementById(id);

/** An element with these properties. Children that are false or null are left out. */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** Text whose direction does not disturb the English round it. */
export const isolated = (text) => make("bdi", {}, text);

export const labelName = (label) => ({ O: "not a name", "?": "name, type unknown" })[label] ?? label;

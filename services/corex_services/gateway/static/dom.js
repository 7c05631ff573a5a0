// Building the page. Text goes in as text; only the gateway's views go in as HTML.

export const find = (selector) => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function show(template, title) {
  find("main").replaceChildren(find(`template#${template}`).content.cloneNode(true));
  document.title = title;
}

export const link = (fields) => `#${new URLSearchParams(fields)}`;
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

export function report(error) {
  if (error.name !== "AbortError") dispatchEvent(new CustomEvent("trouble", { detail: error }));
}

// A listener whose failure is shown, and whose button cannot be pressed twice meanwhile.
export const action = (work) => async (event) => {
  const button = event.submitter ?? event.target.closest?.("button");
  if (event.type === "submit") event.preventDefault();
  find("#alert").hidden = true;
  if (button) button.disabled = true;
  await work(event).catch(report);
  if (button) button.disabled = false;
};

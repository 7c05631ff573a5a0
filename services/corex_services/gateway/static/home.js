// The first screen: start a job, or open one.

import { call, listAll } from "./api.js";
import { action, counted, element, find, link, pause, show } from "./dom.js";
import { sendFolder, sendModel, sendZip } from "./uploads.js";
import { followUp, state, title } from "./words.js";

const REFRESH_SECONDS = 2;
const when = (own) => new Date(own.create_time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export async function showHome(again, signal) {
  const [models, datasets] = await Promise.all(["models", "datasets"].map((own) => listAll(own, signal)));
  show("home", "CoReX");
  const addModel = picker("model", models.filter((own) => own.preprocessing), (own) => own.name, aboutModel);
  const addDataset = picker("dataset", datasets, (own) => own.name || "Unnamed", aboutDataset);
  find("#model-upload form").onsubmit = action(({ target }) => addModel(sendModel, target));
  for (const [name, send] of Object.entries({ folder: sendFolder, zip: sendZip })) {
    find(`[name=${name}]`).onchange = action(async ({ target }) => {
      const files = [...target.files];
      target.value = "";
      if (files.length) await addDataset(send, files);
    });
  }
  find("#new-job").onsubmit = action(start);
  if (again) fillIn((await call("GET", ["jobs", again], { signal })).request);
  await listJobs(signal);
}

function fillIn({ options = {}, ...question }) {
  for (const [name, value] of Object.entries({ ...question, ...options })) {
    const field = find("#new-job").elements[name];
    if (!field || (field.options && ![...field.options].some((own) => own.value === value))) continue;
    field.value = value;
    field.dispatchEvent(new Event("change"));
    if (name in options && field.value) find("#options").open = true;
  }
}

// Fills a list of uploads, and gives a function that adds to it.
function picker(kind, items, label, about) {
  const [list, upload, note] = [`select[name=${kind}]`, `#${kind}-upload`, `#${kind}-about`].map(find);
  const describe = () => (note.textContent = items.length ? about(items[list.selectedIndex]) : "");
  function fill() {
    list.replaceChildren(...items.map((own) => new Option(`${label(own)} (${when(own)})`, own.id)));
    if (!items.length) list.append(new Option("None yet: upload below", ""));
    upload.open = !items.length;
    describe();
  }
  list.onchange = describe;
  fill();
  return async (send, source) => {
    const added = await send(source, upload.nextElementSibling);
    items = [added, ...items.filter((own) => own.id !== added.id)];
    fill();
  };
}

function aboutModel({ classes, logit_count, preprocessing: { height, width } }) {
  find("#classes")?.replaceChildren(...classes.map((name) => new Option(name)));
  const known = classes.length
    ? `Its classes: ${classes.slice(0, 5).join(", ")}${classes.length > 5 ? `, and ${classes.length - 5} more` : ""}.`
    : `Its ${Math.max(logit_count, 2)} classes have no names, so write a class as NAME=INDEX, such as cat=1.`;
  return `It sees ${height} × ${width} pixels. ${known}`;
}

function aboutDataset({ image_count, skipped_count, skipped: [first] }) {
  const skipped = first ? ` ${counted(skipped_count, "file")} cannot be read, such as ${first.path}: ${first.reason}.` : "";
  return `${counted(image_count, "image")}.${skipped}`;
}

async function start({ target: form }) {
  const given = [...new FormData(form)].map(([name, value]) => [name, value.trim()]);
  const { model, dataset, target, contrast, layer, ...options } = Object.fromEntries(given.filter(([, value]) => value));
  if (layer) options.layer = layer.split(/[\s,]+/);
  const job = await call("POST", ["jobs"], { json: { model, dataset, target, contrast, options } });
  location.hash = link({ job: job.id });
}

async function listJobs(signal) {
  const [list, older] = [find("#jobs"), find("#older")];
  async function load(page_token) {
    const page = await call("GET", ["jobs"], { query: { page_token }, signal });
    older.hidden = !page.next_page_token;
    older.onclick = action(() => load(page.next_page_token));
    for (const job of page.jobs) list.append(row(job, signal));
  }
  await load("");
  if (!list.children.length) list.append(element("li", { className: "quiet" }, "There are none yet."));
}

function row(job, signal) {
  const about = [followUp(job), when(job), job.creator !== "default" && job.creator].filter(Boolean).join(" · ");
  const name = element("a", { href: link({ job: job.id }) }, title(job));
  const standing = element("span");
  keepCurrent(standing, job, signal);
  return element("li", {}, element("div", {}, name, element("span", { className: "small" }, about)), standing);
}

// By asking and not by watching, since a browser keeps only six connections to a server.
async function keepCurrent(standing, job, signal) {
  while (!signal.aborted) {
    const shortcut = job.findings?.verification?.shortcuts.length ? ", ⚠ shortcut" : "";
    const fidelity = job.findings && `${(100 * job.findings.fidelity.held_out).toFixed(1)}% fidelity${shortcut}`;
    standing.textContent = fidelity ?? state(job);
    if (job.end_time) return;
    await pause(REFRESH_SECONDS);
    job = await call("GET", ["jobs", job.id], { signal }).catch(() => job);
  }
}

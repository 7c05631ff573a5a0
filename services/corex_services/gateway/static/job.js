// One job: its progress, and then its views. The gateway renders those from the report's templates.

import { call, request, watch } from "./api.js";
import { action, element, find, link, pause, report, show } from "./dom.js";
import { doesAll, earlier, followUp, state, step, STEPS, title } from "./words.js";

const TABS = {
  summary: "Summary",
  changes: "Changes",
  rules: "Rules",
  concepts: "Concepts",
  images: "Images",
  clusters: "Clusters",
  disagreements: "Disagreements",
  tests: "Tests",
  settings: "Settings",
  new: "Try an image",
};
const TAB_OF = { concept: "concepts", image: "images" };
const FIRST_VIEW = { relearn: "changes", verify: "tests", suggest: "concepts" };
const DOCUMENTS = ["report.html", "result.json", "theory.pl"];

let open = null; // the job that is on the screen, once it has findings
let dropped = null; // a file that waits for its view
let reload = null; // for the view that is on the screen
let asking = new AbortController(); // for the last view that was asked for, which alone counts

export async function showJob(id, { view = "summary", ...query }, signal) {
  signal.onabort = () => {
    asking.abort();
    reload = null;
  };
  if (open?.id !== id || !find("#tabs")) {
    open = null;
    show("job", "CoReX");
    const job = await follow(id, signal);
    if (!job.findings) return;
    open = job;
  }
  showTabs(open, TAB_OF[view] ?? view);
  listen(id, signal);
  find("#drop").hidden = view !== "new";
  if (view !== "new") {
    reload = () => fill(id, "GET", view, { query: { ...query, controls: true } });
    await reload();
    return scrollTo(0, history.state?.top ?? 0);
  }
  const ask = (body) => fill(id, "POST", "image", { body, query: { caption: body.name, controls: true } });
  find("#drop input").onchange = action(async ({ target }) => target.files[0] && ask(target.files[0]));
  find("#drop input").value = "";
  find("#view").replaceChildren();
  find("#view").ariaBusy = "false";
  const file = dropped;
  dropped = null;
  if (file) await ask(file);
}

// Shows the job's progress, through any restart of the server, and gives the job when it has ended.
async function follow(id, signal) {
  find("#cancel").onclick = action(() => call("POST", ["jobs", id, "cancel"]));
  find("#delete").onclick = action(async () => {
    await call("DELETE", ["jobs", id]);
    location.hash = "";
  });
  for (;;) {
    try {
      for await (const job of watch(id, signal)) {
        showStatus(job);
        if (job.end_time) return job;
      }
    } catch (error) {
      if (![0, 502, 503, 504].includes(error.status)) throw error;
      find("#status").hidden = false;
      find("#detail").textContent = `${error.message} Trying again.`;
      await pause(1);
    }
  }
}

function showStatus(job) {
  const { done = 0, total = 0, problem } = job.progress ?? {};
  const [bar, before] = [find("#status progress"), earlier(job)];
  document.title = `${title(job)} · CoReX`;
  find("#job-title").textContent = title(job);
  find("#job-origin").replaceChildren();
  if (before) find("#job-origin").append(`${followUp(job)}. `, element("a", { href: link({ job: before }) }, "Back to the earlier job"));
  if (job.batch) find("#job-origin").append(`${followUp(job)}. `, element("a", { href: link({ job: job.batch }) }, "To the batch"));
  find("#status").hidden = Boolean(job.findings);
  find("#standing").textContent = state(job);
  bar.hidden = find("#cancel").hidden = Boolean(job.end_time);
  find("#delete").hidden = !job.end_time || job.state === "JOB_STATE_SUCCEEDED";
  find("#again").hidden = find("#delete").hidden || Boolean(before) || !job.decision;
  find("#again").href = link({ again: job.id });
  if (total > 1) bar.value = done / total;
  else bar.removeAttribute("value");
  const item = ([words], index) => element("li", { ariaCurrent: index === step(job) ? "step" : null }, words);
  find("#status ol").replaceChildren(...(step(job) < 0 || !doesAll(job) ? [] : STEPS.map(item)));
  const onTables = !job.decision && job.artifacts.length ? "Its files are under Download." : "";
  const figures = job.ablation || job.repair ? `Its figures are at /v1/jobs/${job.id}.` : onTables;
  const running = `${total > 1 ? `${done} of ${total} parts of this step are done. ` : ""}The job goes on if you leave this page.`;
  find("#detail").textContent = job.error?.message || problem || (job.end_time ? figures : running);
  const files = job.artifacts.filter((name) => !job.findings || DOCUMENTS.includes(name));
  const button = (name) => element("button", { type: "button", onclick: action(() => download(job, name)) }, name);
  find("#files").hidden = !files.length;
  find("#files div").replaceChildren(...files.map(button));
}

async function download(job, name) {
  // Takes up the names that were given on the model's other jobs, as the views do.
  if (job.findings) await call("POST", ["jobs", job.id, "names"], { json: {} });
  const file = await (await request("GET", ["jobs", job.id, "artifacts", name])).arrayBuffer();
  const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  find("#files")?.removeAttribute("open");
}

function showTabs(job, current) {
  const tabs = Object.entries(TABS).filter(([view]) => view !== "changes" || job.findings.changes);
  const tab = ([view, label]) => element("a", { href: link({ job: job.id, view }), ariaCurrent: view === current ? "page" : null }, label);
  find("#tabs").replaceChildren(...tabs.map(tab));
  find("#tabs").hidden = false;
}

async function fill(id, method, name, options) {
  const view = find("#view");
  asking.abort();
  asking = new AbortController();
  view.ariaBusy = "true";
  try {
    view.innerHTML = (await call(method, ["jobs", id, "views", name], { ...options, signal: asking.signal })).html;
  } catch (error) {
    if (error.name === "AbortError") throw error; // the next view is on its way
    view.replaceChildren(); // or the last one would pass for the answer
    report(error);
  }
  view.ariaBusy = "false";
  for (const own of view.querySelectorAll('a[href^="#view="]')) own.href = `${link({ job: id })}&${own.hash.slice(1)}`;
}

// To the controls in a view, and to an image that is dropped anywhere.
function listen(id, signal) {
  const on = (target, type, listener) => target.addEventListener(type, listener, { signal });
  const startFollowUp = action(async ({ target: { dataset } }) => {
    const json = { [dataset.followUp]: { ...JSON.parse(dataset.wishes), job: id } };
    const job = await call("POST", ["jobs"], { json });
    location.hash = link({ job: job.id, view: FIRST_VIEW[dataset.followUp] });
  });
  const submit = action(async ({ target: form }) => {
    const [fields, { concept, view }] = [Object.fromEntries(new FormData(form)), form.dataset];
    if (view) return void (location.hash = link({ job: id, view, ...fields }));
    await call("POST", ["jobs", id, "names"], { json: { names: [{ concept, name: fields.name }] } });
    const typed = [...document.querySelectorAll("form[data-concept]")]
      .filter((own) => own !== form && own.elements.name.value !== own.elements.name.defaultValue);
    await reload?.();
    const input = (own) => find(`form[data-concept="${CSS.escape(own.dataset.concept)}"] input`);
    for (const own of typed.filter(input)) input(own).value = own.elements.name.value;
    input(form)?.focus({ preventScroll: true });
  });
  on(find("#view"), "click", (event) => event.target.dataset.followUp && startFollowUp(event));
  on(find("#view"), "click", () => history.replaceState({ top: scrollY }, "")); // for the way back
  on(find("#view"), "submit", submit);
  on(find("#view"), "change", ({ target }) => target.matches("select") && target.form.requestSubmit());
  on(window, "drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    [dropped] = event.dataTransfer.files;
    history.pushState(null, "", link({ job: id, view: "new" }));
    dispatchEvent(new HashChangeEvent("hashchange"));
  });
}

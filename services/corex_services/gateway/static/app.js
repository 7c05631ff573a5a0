// Which screen to show. All of the page's state is in its address, after the #.

import { forgetSession, signedIn, signIn, signOut } from "./api.js";
import { action, find, report, show } from "./dom.js";
import { showHome } from "./home.js";
import { showJob } from "./job.js";

let visit = new AbortController();

async function route() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const { key, job, ...fields } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  find("#alert").hidden = true;
  if (key) {
    history.replaceState(null, "", location.pathname); // out of the address bar and bookmarks
    await signIn(key).catch((error) => signedIn() || report(error));
  }
  for (const own of document.querySelectorAll(".member")) own.hidden = !signedIn();
  if (!signedIn()) showSignIn();
  else await (job ? showJob(job, fields, signal) : showHome(fields.again, signal)).catch(report);
}

function showSignIn() {
  show("sign-in", "Sign in to CoReX");
  find("main form").onsubmit = action(async ({ target }) => {
    await signIn(target.token.value);
    route();
  });
}

addEventListener("trouble", ({ detail: error }) => {
  const expired = error.status === 401 && signedIn();
  if (expired) {
    forgetSession();
    route();
  }
  find("#alert p").textContent = expired ? "Your session has ended. Sign in again." : error.message;
  find("#alert").hidden = false;
});
find("#alert button").onclick = () => (find("#alert").hidden = true);
find("#sign-out").onclick = action(() => signOut().finally(route));
// Or a file that is dropped beside its field would take the page's place.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    const intoField = event.target.matches("input[type=file]") && !find("#tabs");
    if (event.dataTransfer.types.includes("Files") && !intoField) event.preventDefault();
  });
}
addEventListener("hashchange", route);
route();

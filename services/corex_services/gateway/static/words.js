// A job in words.

import { counted } from "./dom.js";

// A new job's steps, each with the stages that it has.
export const STEPS = [
  ["Reading the model and the images", "model", "images"],
  ["Checking the model’s decisions", "predict"],
  ["Finding concepts", "concepts", "split"],
  ["Relating them in space", "relations"],
  ["Learning rules", "induction"],
  ["Testing the rules", "verification", "evaluation", "ablation", "masking"],
  ["Writing the report", "report"],
];
const OTHER_STAGES = { names: "Suggesting names", repair: "Repairing the model", extraction: "Extracting rules", noise: "Adding noise", runs: "Making its runs" };
const ENDS = { JOB_STATE_SUCCEEDED: "Done", JOB_STATE_FAILED: "Failed", JOB_STATE_CANCELLED: "Cancelled" };
const FOLLOW_UPS = {
  relearn: "New rules",
  verify: "A test of the rules",
  suggest: "Suggested names",
  ablate: "A masking study",
  repair: "A repair",
};

const kind = (job) => Object.keys(FOLLOW_UPS).find((name) => job.request[name]);
export const earlier = (job) => job.request[kind(job)]?.job;
export const doesAll = (job) => (job.decision && !kind(job)) || job.request.relearn?.mask.length > 0;
export const step = (job) => STEPS.findIndex((own) => own.includes(job.progress?.stage));
const tallied = ({ tally, run_count }) => tally && `${tally.passed} of ${counted(run_count, "run")} passed`;
export const state = (job) => tallied(job) ?? ENDS[job.state] ?? STEPS[step(job)]?.[0] ?? OTHER_STAGES[job.progress?.stage] ?? "Waiting to start";

export function title({ decision, model_name, request, run_count }) {
  if (request.batch) return `A batch of ${counted(run_count, "run")}`;
  if (!decision) return request.rules ? "Rules for a table" : "A comparison of methods";
  return `“${decision.target.name}” against ${decision.contrast ? `“${decision.contrast.name}”` : "the rest"}, by ${model_name}`;
}

export function followUp(job) {
  if (job.batch) return `Run ${job.id.slice(job.batch.length + 1)} of a batch`;
  if (!kind(job)) return "";
  const { forbid = [], mask = [], allow = [], require = [], max_literals } = job.request[kind(job)];
  const wishes = [
    forbid.length && `without ${forbid.join(", ")}`,
    require.length && `with ${require.join(", ")}`,
    mask.length && `with ${mask.join(", ")} masked`,
    allow.length && `with ${allow.join(", ")} allowed`,
    max_literals && `with at most ${counted(max_literals, "condition")}`,
  ];
  return [FOLLOW_UPS[kind(job)], wishes.filter(Boolean).join(" and ")].join(" ").trim();
}

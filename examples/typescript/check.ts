// Replays the builder against its committed fixtures and posts the run. --update rewrites them.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { buildSystemPrompt, type Turn } from "./prompt.js";

const turns: Record<string, Turn> = {
  "fixtures/returning-customer.json": { memories: ["Owns the steel kettle."] },
};

const git = (...args: string[]) => execFileSync("git", args, { encoding: "utf8" });

function record(input: Turn): string {
  const outputs = { system: { $text: buildSystemPrompt(input) } };
  return JSON.stringify({ promptreview: 1, builder: "prompt.ts:buildSystemPrompt", input, outputs }, null, 2) + "\n";
}

if (process.argv.includes("--update")) {
  mkdirSync("fixtures", { recursive: true });
  for (const [path, turn] of Object.entries(turns)) writeFileSync(path, record(turn));
  process.exit(0);
}

const fixtures = Object.entries(turns).map(([path, turn]) => {
  const [committed, now] = [git("show", `HEAD:./${path}`), record(turn)];
  const verdict = committed === now ? "matched" : "differed";
  return { path, committed: { text: committed }, candidate: { text: now }, replay: { verdict } };
});

const response = await fetch(`${process.env.PROMPTREVIEW_URL}/api/v1/runs`, {
  method: "POST",
  headers: { Authorization: `Bearer ${process.env.PROMPTREVIEW_TOKEN}` },
  body: JSON.stringify({
    commit: git("rev-parse", "HEAD").trim(),
    branch: git("rev-parse", "--abbrev-ref", "HEAD").trim(),
    event: process.env.CI ? "push" : "local",
    fixtures,
  }),
});
const run = (await response.json()) as Record<"gate" | "summary" | "url" | "detail", string>;
console.log(response.ok ? `${run.gate}: ${run.summary}\nReview: ${run.url}` : run.detail);
process.exit(!response.ok ? 2 : run.gate === "passed" ? 0 : 1);

// @ts-check
// A scripted model that speaks the wire formats of Codex and Gemini CLI.
//
// usage: node model.mjs SCRIPT REQUESTS COMMAND...
//
// Serves on loopback for as long as COMMAND runs, and exits as it does. Each request is answered
// with the next line of SCRIPT, and appended to REQUESTS.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** @typedef {{ say?: string, shell?: string, patch?: string, tool?: string, args?: object }} Move */

const PORT = 8080;
const [script, requests, program, ...args] = process.argv.slice(2);
/** @type {Move[]} */
const moves = readFileSync(script, "utf8").trim().split("\n").map((line) => JSON.parse(line));
let served = 0;

/** @type {(move: Move) => object[]} */
function codexEvents({ say, shell, patch }) {
  const call_id = `call-${served}`;
  const item = shell
    ? { type: "function_call", name: "exec_command", call_id, arguments: JSON.stringify({ cmd: shell, login: false }) }
    : patch
      ? { type: "custom_tool_call", name: "apply_patch", call_id, input: patch }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: say }] };
  return [
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: `response-${served}` } },
  ];
}

/** @type {(move: Move) => object[]} */
function geminiEvents({ say, shell, tool, args }) {
  const call = shell ? { name: "run_shell_command", args: { command: shell } } : { name: tool, args };
  const part = say ? { text: say } : { functionCall: call };
  return [{ candidates: [{ finishReason: "STOP", content: { role: "model", parts: [part] } }] }];
}

const server = createServer(async (request, response) => {
  const body = await text(request);
  const events = request.url?.endsWith("/responses") ? codexEvents
    : request.url?.includes(":streamGenerateContent") ? geminiEvents
    : undefined;
  if (!events || !body || served === moves.length) {
    response.writeHead(400).end("the script has no answer to this");
    return;
  }
  appendFileSync(requests, `${JSON.stringify(JSON.parse(body))}\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events(moves[served++]).map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
});

server.listen(PORT, "127.0.0.1", () => {
  spawn(program, args, { stdio: "inherit" }).on("exit", (code) => {
    if (served < moves.length) console.error(`only ${served} of ${moves.length} moves were played`);
    process.exit(served < moves.length ? 99 : (code ?? 98));
  });
});

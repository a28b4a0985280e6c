// @ts-check
// The official MCP client, started as `.mcp.json` says, lists and calls every tool.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/** @type {[name: string, args: Record<string, unknown>, reply: RegExp][]} */
const CALLS = [
  ["log", { text: "the oven is cold", failed: "no gas" }, /LOG\.md/],
  ["step_done", { id: "1", evidence: "one.txt is there" }, /1 of 3/],
  ["task", { action: "add", text: "Call the gas board" }, /open/],
  ["lesson", { text: "Check the meter in cellar/ first", source: "user" }, /Recorded/],
  ["recall", { query: "oven" }, /the oven is cold/],
  ["resume", {}, /no gas[^]*cellar[^]*gas board/],
];

const server = JSON.parse(readFileSync(".mcp.json", "utf8")).mcpServers.scratch;
const client = new Client({ name: "neighbour", version: "1" });
await client.connect(new StdioClientTransport(server));
const listing = await client.listTools();
assert.deepEqual(listing.tools.map((tool) => tool.name).sort(), CALLS.map(([name]) => name).sort());
for (const [name, args, reply] of CALLS) {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, JSON.stringify(result));
  assert.match(JSON.stringify(result.content), reply);
}
await client.close();

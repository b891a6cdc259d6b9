// Drives the server with the TypeScript SDK, which checks each result against its schema.
// Usage: node client.mjs DIRECTORY-WITH-NODE_MODULES SERVER [ARGS...]
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";

const [modules, command, ...args] = process.argv.slice(2);
const require = createRequire(join(modules, "index.js"));
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const { tools } = await client.listTools();
assert.deepEqual(tools.map((tool) => tool.name).sort(), ["gate", "mutate", "pending_changes", "test"]);
assert.ok(tools.every((tool) => tool.outputSchema.required.includes("verdict")));

let progress = 0;
const options = { timeout: 600_000, onprogress: () => progress++ };
const call = (name, args) => client.callTool({ name, arguments: args }, undefined, options);
const verdict = async (name, args) => (await call(name, args)).structuredContent.verdict;

assert.equal(await verdict("test", { paths: ["testdata/good"], run: "Abs" }), "pass");
assert.equal(await verdict("test", { paths: ["testdata/good"] }), "hold");
assert.equal(await verdict("test", { kind: "tri", paths: ["cases"] }), "fail");
assert.match((await call("pending_changes", {})).structuredContent.groups[0].example.diff, /\+hello/);
assert.equal((await call("mutate", { paths: ["abs"] })).structuredContent.missed[0].file, "abs/abs.go");
assert.equal(await verdict("gate", {}), "pass");
assert.equal((await call("test", { paths: [".."] })).isError, true);
assert.ok(progress > 0);

await client.close();
console.log("ok");

// Takes the steps on stdin through version 1 or 2 of the TypeScript client, and prints the results.

import assert from "node:assert";
import { json } from "node:stream/consumers";
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

type Target =
	| { url: string; token: string }
	| { command: string; env: Record<string, string> };
type Params = { name: string; uri: string; arguments: Record<string, string> };
type Reply = { action: "accept" | "decline"; content?: { approve: boolean } };
type Plan = {
	target: Target;
	steps: { method: string; params: Params }[];
	forms: { about: string; reply: Reply }[];
};

const { target, steps, forms } = (await json(process.stdin)) as Plan;

function fillIn({ params }: { params: { message: string } }): Reply {
	const form = forms.shift();
	assert.ok(form && params.message.includes(form.about), params.message);
	return form.reply;
}

async function connect(): Promise<Client1 | v2.Client> {
	const identity = { name: "interop", version: "1" };
	const token = "token" in target ? target.token : "";
	const http = {
		requestInit: { headers: { Authorization: `Bearer ${token}` } },
	};
	const hasForms = forms.length > 0;
	const capabilities = hasForms ? { elicitation: { form: {} } } : {};
	if (process.argv[2] === "1") {
		const client = new Client1(identity, { capabilities });
		if (hasForms) client.setRequestHandler(ElicitRequestSchema, fillIn);
		await client.connect(
			"url" in target
				? new Http1(new URL(target.url), http)
				: new Stdio1(target),
		);
		return client;
	}
	const client = new v2.Client(identity, {
		capabilities,
		versionNegotiation: { mode: "auto" },
	});
	if (hasForms) client.setRequestHandler("elicitation/create", fillIn);
	await client.connect(
		"url" in target
			? new v2.StreamableHTTPClientTransport(new URL(target.url), http)
			: new Stdio2(target),
	);
	assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
	return client;
}

const client = await connect();
client.onerror = console.error;
const methods: Record<string, (params: Params) => Promise<unknown>> = {
	"tools/list": () => client.listTools(),
	"tools/call": (params) => client.callTool(params),
	"resources/list": () => client.listResources(),
	"resources/templates/list": () => client.listResourceTemplates(),
	"resources/read": (params) => client.readResource(params),
	"prompts/list": () => client.listPrompts(),
	"prompts/get": (params) => client.getPrompt(params),
};
const results: unknown[] = [];
for (const { method, params } of steps) {
	if (params.name === "approve") {
		const { content } = results.at(-1) as { content: { text: string }[] };
		params.arguments = JSON.parse(content[0].text.split("\n").at(-1) ?? "");
	}
	results.push(await methods[method](params));
}
assert.deepEqual(forms, []);
console.log(JSON.stringify(results));
// Version 1 reports its own closing of a session's stream as an error.
client.onerror = undefined;
await client.close();

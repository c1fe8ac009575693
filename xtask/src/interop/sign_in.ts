// Signs in through version 1 or 2 of the TypeScript client, and creates a memo.
// It prints the URL to open, and reads the URL that the browser returned to.

import assert from "node:assert";
import { text } from "node:stream/consumers";
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [version, url, memoId, redirectUrl] = process.argv.slice(2);

/** The two functions by which a client saves a value and gets it back. */
function memory<T>(): [(value: T) => void, () => T] {
	let saved: T;
	const save = (value: T): void => {
		saved = value;
	};
	return [save, () => saved];
}

const [saveClientInformation, clientInformation] = memory<{
	client_id: string;
}>();
const [saveTokens, tokens] = memory<v2.OAuthTokens>();
const [saveCodeVerifier, codeVerifier] = memory<string>();
const [saveDiscoveryState, discoveryState] = memory<v2.OAuthDiscoveryState>();
const authProvider = {
	redirectUrl,
	clientMetadata: { client_name: "Notes Helper", redirect_uris: [redirectUrl] },
	redirectToAuthorization: (page: URL): void => console.log(page.href),
	...{ saveClientInformation, clientInformation, saveTokens, tokens },
	...{ saveCodeVerifier, codeVerifier },
};

async function callback(): Promise<URLSearchParams> {
	return new URL(await text(process.stdin)).searchParams;
}

async function connect(): Promise<Client1 | v2.Client> {
	const identity = { name: "interop", version: "1" };
	if (version === "1") {
		const transport = () => new Http1(new URL(url), { authProvider });
		const [client, first] = [new Client1(identity), transport()];
		await assert.rejects(
			new Client1(identity).connect(first),
			UnauthorizedError,
		);
		await first.finishAuth((await callback()).get("code") ?? "");
		await client.connect(transport());
		return client;
	}
	const transport = () =>
		new v2.StreamableHTTPClientTransport(new URL(url), {
			authProvider: { ...authProvider, saveDiscoveryState, discoveryState },
		});
	const newClient = () =>
		new v2.Client(identity, { versionNegotiation: { mode: "auto" } });
	const [client, first] = [newClient(), transport()];
	await assert.rejects(newClient().connect(first));
	await first.finishAuth(await callback());
	await client.connect(transport());
	return client;
}

const client = await connect();
await client.callTool({
	name: "memo_create_memo",
	arguments: { memoId, body: { content: "Signed in" } },
});
await client.close();

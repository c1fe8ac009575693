// Signs in through Chromium as a person does, and prints the URL that the browser returns to.
// With a folder, it first tries declining, a wrong token, Reload and Back, and saves screenshots.

import assert from "node:assert";
import { json } from "node:stream/consumers";
import { chromium, type Page } from "playwright-core";

type Job = { browser: string; url: string; token: string; folder?: string };

const SIZES = {
	desktop: { width: 1280, height: 860 },
	phone: { width: 375, height: 740 },
};

async function photograph(page: Page, name: string): Promise<void> {
	for (const [device, size] of Object.entries(SIZES)) {
		await page.setViewportSize(size);
		const width = await page.evaluate("document.documentElement.scrollWidth");
		assert.equal(width, size.width, "the page scrolls sideways");
		for (const colorScheme of ["light", "dark"] as const) {
			await page.emulateMedia({ colorScheme });
			const path = `${job.folder}/${name}-${device}-${colorScheme}.png`;
			await page.screenshot({ path, fullPage: true });
		}
	}
}

/** The URL with which `act` returns to the client. */
async function returned(page: Page, act: () => Promise<void>): Promise<URL> {
	const callback = page.waitForResponse(/[?&]iss=/);
	await act();
	return new URL((await callback).url());
}

async function submit(page: Page, token: string): Promise<void> {
	await page.getByRole("radio").last().check();
	await page.getByLabel("Your access token").fill(token);
	await page.keyboard.press("Enter");
}

const job = (await json(process.stdin)) as Job;
const browser = await chromium.launch({
	executablePath: job.browser,
	args: ["--disable-quic"],
});
// The certificate in front of the server was made for this run.
const page = await browser.newPage({ ignoreHTTPSErrors: true });
page.on("console", (message) => {
	assert.doesNotMatch(message.text(), /Content Security Policy/);
});
await page.goto(job.url);
if (job.folder) {
	await photograph(page, "form");
	const decline = page.getByRole("button", { name: "Decline" });
	const declined = await returned(page, () => decline.click());
	assert.equal(declined.searchParams.get("error"), "access_denied");
	await page.waitForURL(declined.href);

	await page.goto(job.url.replace("client_id=", "client_id=unknown"));
	await photograph(page, "unknown-client");
	await page.goto(job.url);
	await page.getByLabel("Read only").check();
	await page.reload();
	assert.ok(!(await page.getByRole("radio").last().isChecked()));
	await submit(page, "a-wrong-token");
	await page.getByText("did not accept this token").waitFor();
	await submit(page, "two words");
	await page.getByText("has a space").waitFor();
	await page.goBack();
	await page.getByText("did not accept this token").waitFor();
	await photograph(page, "wrong-token");
}
console.log((await returned(page, () => submit(page, job.token))).href);
await browser.close();

// Pays, loses the result, rewords the call, sends it again, and confirms another. Prints what came of each.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url, mode] = process.argv.slice(2);

async function connect() {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } },
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { confirm: true } }));
  const requestInit = { headers: { "X-Test-User": "ann" } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}

async function status(client, name, args) {
  const result = await client.callTool({ name, arguments: args });
  return result._meta["dev.belay/outcome"].status;
}

const bob = { to: "Bob", amount: 10 };
const first = await connect();
console.log(first.getNegotiatedProtocolVersion(), (await first.listTools()).tools.length, "tools");
// A broken stream may be reported to the client's handler, while the call goes on waiting.
const broken = new Promise((_, reject) => (first.onerror = reject));
console.log(await Promise.race([status(first, "pay", bob), broken]).catch(() => "lost"));
await first.close();

const second = await connect();
console.log(await status(second, "pay", { to: "Robert", amount: 10 }));
console.log(await status(second, "pay", bob));
console.log(await status(second, "closeAccount", { account: "A1" }));
await second.close();
process.exit(0);

// Calls Analyze with UTF-16 offsets, so that every span works with String.prototype.slice, even after an emoji.
// Usage: npm install && node analyze.js [HOST:PORT]
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const contract = fileURLToPath(new URL("../../../protos/textseam/v1/discourse.proto", import.meta.url));
const { DiscourseService } = grpc.loadPackageDefinition(protoLoader.loadSync(contract, { defaults: true })).textseam.v1;
const client = new DiscourseService(process.argv[2] ?? "localhost:50051", grpc.credentials.createInsecure(), {
  "grpc.max_receive_message_length": -1,
});
const analyze = promisify(client.analyze).bind(client);

const text =
  "🥖🌙 Daniel Okoro opened a night bakery in 2009. He bakes rye bread for nurses and bus drivers.\n\n" +
  "🏃 He was a runner before that. He won the national marathon twice.";
const slice = ({ start, end }) => text.slice(start, end);

try {
  const { chunks, clusters } = await analyze(
    { document: { text }, maxSegmentChars: 100, offsetUnit: "OFFSET_UNIT_UTF16" },
    { deadline: Date.now() + 60_000 },
  );
  assert.equal(chunks.map((chunk) => slice(chunk.span)).join(""), text);

  for (const { span, standaloneText, topicSentences } of chunks) {
    console.log(`[${span.start}, ${span.end}) ${standaloneText.trim()}`);
    for (const sentence of topicSentences) {
      assert.equal(slice(sentence.span), sentence.text);
      console.log(`  topic: ${sentence.text}`);
    }
  }
  for (const { name, mentions } of clusters) {
    console.log(`${name}: ${mentions.map((mention) => slice(mention.span)).join(", ")}`);
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  client.close();
}

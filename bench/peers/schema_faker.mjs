// Prints values of a schema from json-schema-faker as JSON Lines. On standard error it gives the
// CPU seconds that they took, after as many again to warm up.
//
//     node schema_faker.mjs FOLDER SCHEMA COUNT
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, path, count] = process.argv.slice(2);
const entry = resolve(folder, "node_modules/json-schema-faker/dist/index.js");
const { createGeneratorSync } = await import(pathToFileURL(entry));
const schema = JSON.parse(readFileSync(path, "utf8"));
const generator = createGeneratorSync({ seed: 1 });

function lines() {
  let text = "";
  for (let i = 0; i < Number(count); i++) text += JSON.stringify(generator.generate(schema)) + "\n";
  return text;
}

lines();
const start = process.cpuUsage();
const text = lines();
const { user, system } = process.cpuUsage(start);
process.stdout.write(text);
console.error((user + system) / 1e6);

// Reads [schema name, document] pairs, and prints whether Ajv, in its strict mode, takes each.
const fs = require("node:fs");
const Ajv = require(`${process.env.WIZARD_AJV}/dist/2020`);

const folder = process.argv[2];
const validators = Object.fromEntries(
  fs.readdirSync(folder).map((file) => [
    file.replace(".json", ""),
    new Ajv({ strict: true }).compile(JSON.parse(fs.readFileSync(`${folder}/${file}`, "utf8"))),
  ]),
);
const pairs = JSON.parse(fs.readFileSync(0, "utf8"));
console.log(JSON.stringify(pairs.map(([name, document]) => validators[name](document))));

// Bundles the viewer into the crate, so that building redig needs no Node.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const licence = readFileSync("node_modules/three/LICENSE", "utf8");

await build({
  entryPoints: ["src/main.ts"],
  outfile: "../src/report/page/viewer.min.js",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "none",
  banner: { js: `/*! redig's viewer, built from viewer/. It includes three.js:\n\n${licence}*/` },
});

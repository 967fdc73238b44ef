// Bundles the adapter and the scripts in bugs/ for Node, into dist/. noa's own code is not changed: only what it needs
// of a browser is replaced, by the modules in headless/.

import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** @param {string} name */
const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const browser = here("headless/browser.js");

await build({
  entryPoints: [
    here("adapter.js"),
    ...readdirSync(here("bugs"))
      .filter((name) => name.endsWith(".js"))
      .map((name) => here(`bugs/${name}`)),
  ],
  outdir: here("dist"),
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  // Some of noa's dependencies are CommonJS, and load Node's own modules.
  banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  inject: [browser],
  alias: { "micro-game-shell": browser, "game-inputs": browser },
  plugins: [
    {
      name: "headless",
      setup(bundler) {
        bundler.onResolve({ filter: /^@babylonjs\/core\/Engines\/engine$/ }, () => ({ path: here("headless/gpu.js") }));
        // Two of noa's counters belong to the page, so an earlier world would change a later one.
        bundler.onLoad({ filter: /noa-engine.src.lib.world\.js$/ }, ({ path }) => ({
          contents: `${readFileSync(path, "utf8")}
            globalThis.resetScans = () => { meshCheckIndex = removeCheckIndex = 0 }`,
        }));
      },
    },
  ],
});
